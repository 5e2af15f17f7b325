#pragma once

#include <filesystem>
#include <string>

namespace edgemill {

// The certificates and the private key of a PKCS12, JKS or PEM file, as PEM. Throws UsageError.
std::string read_key_store(const std::filesystem::path& file, const std::string& password);

}  // namespace edgemill
