#include "core/key_store.h"

#include <memory>

#include <arrow/util/base64.h>
#include <fmt/format.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/sha.h>
#include <unicode/unistr.h>

#include "core/small_file.h"
#include "edgemill/error.h"

namespace edgemill {
namespace {

template <auto release>
struct Releaser {
  void operator()(auto* owned) const { release(owned); }
};

template <class T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;

[[noreturn]] void refuse(const std::string& what, const std::string& fix) {
  throw UsageError(Problem{.what = what, .fix = fix});
}

[[noreturn]] void refuse_password() { refuse("the password does not open it", "check the store's password"); }
[[noreturn]] void refuse_format() { refuse("this is no PKCS12, JKS or PEM file", "give one of those"); }

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string read_pkcs12(const std::string& stored, const std::string& password) {
  const unsigned char* at = bytes_of(stored);
  const Owned<PKCS12, PKCS12_free> store(d2i_PKCS12(nullptr, &at, std::ssize(stored)));
  if (!store) refuse_format();
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  if (PKCS12_parse(store.get(), password.c_str(), &key, &own, &others) != 1) {
    if (PKCS12_verify_mac(store.get(), password.c_str(), -1) != 1) refuse_password();
    refuse("its cipher is too old to read", "export it again with a current keytool or openssl");
  }
  const Owned<BIO, BIO_free> pem(BIO_new(BIO_s_mem()));
  if (own != nullptr) PEM_write_bio_X509(pem.get(), own);
  for (int i = 0; i < sk_X509_num(others); ++i) PEM_write_bio_X509(pem.get(), sk_X509_value(others, i));
  if (key != nullptr) PEM_write_bio_PrivateKey(pem.get(), key, nullptr, nullptr, 0, nullptr, nullptr);
  EVP_PKEY_free(key);
  X509_free(own);
  sk_X509_pop_free(others, X509_free);
  char* text = nullptr;
  const long size = BIO_get_mem_data(pem.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

// No library outside Java reads JKS.
class JavaStore {
 public:
  JavaStore(std::string_view stored, const std::string& password) : rest_(stored) {
    const icu::UnicodeString units = icu::UnicodeString::fromUTF8(password);
    for (int i = 0; i < units.length(); ++i)
      password_ += {static_cast<char>(units[i] >> 8), static_cast<char>(units[i])};
  }

  std::string pem() {
    constexpr std::size_t private_key_tag = 1;
    take(8);  // the magic number and the version
    for (std::size_t entries = number(4); entries > 0; --entries) {
      const bool has_key = number(4) == private_key_tag;
      take(number(2) + 8);  // the alias and the date
      if (has_key) add("PRIVATE KEY", unlock(take(number(4))));
      for (std::size_t chain = has_key ? number(4) : 1; chain > 0; --chain) {
        take(number(2));  // "X.509"
        add("CERTIFICATE", take(number(4)));
      }
    }
    return pem_;
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) refuse_format();
    rest_.remove_prefix(count);
    return {rest_.data() - count, count};
  }

  std::size_t number(std::size_t bytes) {
    std::size_t value = 0;
    for (const unsigned char byte : take(bytes)) value = value << 8 | byte;
    return value;
  }

  void add(std::string_view kind, std::string_view der) {
    pem_ +=
        fmt::format("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", kind, arrow::util::base64_encode(der));
  }

  std::string digest(std::string_view bytes) const {
    const std::string input = password_ + std::string(bytes);
    std::string sum(SHA_DIGEST_LENGTH, '\0');
    SHA1(bytes_of(input), input.size(), reinterpret_cast<unsigned char*>(sum.data()));
    return sum;
  }

  // A salt, the key masked by a chain of digests, and the digest of the key.
  std::string unlock(std::string_view wrapped) const {
    constexpr std::size_t width = SHA_DIGEST_LENGTH;
    const unsigned char* at = bytes_of(wrapped);
    const Owned<X509_SIG, X509_SIG_free> parts(d2i_X509_SIG(nullptr, &at, std::ssize(wrapped)));
    const ASN1_OCTET_STRING* octets = nullptr;
    if (parts) X509_SIG_get0(parts.get(), nullptr, &octets);
    if (octets == nullptr || ASN1_STRING_length(octets) < 2 * SHA_DIGEST_LENGTH) refuse_format();
    const std::string_view locked(reinterpret_cast<const char*>(ASN1_STRING_get0_data(octets)),
                                  ASN1_STRING_length(octets));
    std::string mask(locked.substr(0, width));
    std::string key(locked.substr(width, locked.size() - 2 * width));
    for (std::size_t i = 0; i < key.size(); ++i) {
      if (i % width == 0) mask = digest(mask);
      key[i] ^= mask[i % width];
    }
    if (!locked.ends_with(digest(key))) refuse_password();
    return key;
  }

  std::string_view rest_;
  std::string password_;  // in UTF-16
  std::string pem_;
};

}  // namespace

std::string read_key_store(const std::filesystem::path& file, const std::string& password) {
  std::string stored = read_small_file(file);
  try {
    if (stored.starts_with("\xFE\xED\xFE\xED")) return JavaStore(stored, password).pem();
    return stored.find("-----BEGIN ") != std::string::npos ? stored : read_pkcs12(stored, password);
  } catch (UsageError& error) {
    error.problems()[0].file = file;
    throw;
  }
}

}  // namespace edgemill
