// `digest`: hashes and encodings of a blob's bytes, or of any other value's text.
#include <arrow/util/base64.h>
#include <openssl/evp.h>

#include "rules/define.h"
#include "rules/value_text.h"

namespace edgemill::rules {
namespace {

Text bytes_of(const Value& value, Budget& budget) {
  return value.kind == Kind::blob ? value.text() : to_text(value, budget);
}

Text to_hex(Text bytes, Budget& budget) {
  const auto room = budget.allocate<char>(2 * bytes.size());
  for (std::size_t i = 0; i < room.size(); ++i)
    room[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15];
  return {room.data(), room.size()};
}

template <const EVP_MD* (*Named)()>
void define_digest(Definitions& all, const std::string& name) {
  all.add(name, [](Budget& budget, Any value) {
    // Fetched once, since that costs more than a short digest.
    static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, EVP_MD_get0_name(Named()), nullptr);
    const Text bytes = bytes_of(value, budget);
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest;
    unsigned size = 0;
    if (algorithm == nullptr ||
        EVP_Digest(bytes.data(), bytes.size(), digest.data(), &size, algorithm, nullptr) != 1)
      throw RowError{"this system's OpenSSL does not allow that digest"};
    return to_hex({reinterpret_cast<const char*>(digest.data()), size}, budget);
  });
  all.alias(name + "Hex", name);
}

}  // namespace

void define_digests(Definitions& all) {
  define_digest<EVP_md5>(all, "digest.md5");
  define_digest<EVP_sha1>(all, "digest.sha1");
  define_digest<EVP_sha256>(all, "digest.sha256");
  define_digest<EVP_sha512>(all, "digest.sha512");
  all.add("digest.hex", [](Budget& budget, Any value) { return to_hex(bytes_of(value, budget), budget); });
  all.add("digest.base64", [](Budget& budget, Any value) {
    return budget.keep(arrow::util::base64_encode(bytes_of(value, budget)));
  });
}

}  // namespace edgemill::rules
