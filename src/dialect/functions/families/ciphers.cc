// AES, laid out as Spark does: the initial vector, the cipher text, and for GCM its tag.
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <memory>

#include "dialect/functions/definition.h"

namespace sandur::dialect {
namespace {

constexpr size_t kAesBlockSize = 16;

const unsigned char* bytesOf(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// From the arguments key, mode and padding, which follow the input.
class Aes {
 public:
  Aes(const Row& row, std::string_view associated)
      : key_(row.text(1)), mode_(toUpper(row.textOr(2, "GCM"))), associated_(associated) {
    const std::string padding = toUpper(row.textOr(3, "DEFAULT"));
    if (key_.size() != 16 && key_.size() != 24 && key_.size() != 32) {
      fail(ErrorCode::kBadValue, "an AES key has 16, 24 or 32 bytes, not {}", key_.size());
    }
    if ((!authenticates() && mode_ != "CBC" && mode_ != "ECB") ||
        (padding != "DEFAULT" && padding != (authenticates() ? "NONE" : "PKCS"))) {
      fail(ErrorCode::kBadValue,
           "AES takes GCM with the padding NONE, or CBC or ECB with PKCS; not {} with {}", mode_, padding);
    }
    if (!authenticates() && !associated.empty())
      fail(ErrorCode::kBadValue, "only the AES mode GCM takes associated data");
  }

  size_t vectorSize() const { return authenticates() ? 12 : mode_ == "CBC" ? kAesBlockSize : 0; }

  std::string encrypt(std::string_view input, std::string vector) const {
    if (vector.empty()) {
      vector.resize(vectorSize());
      require(RAND_bytes(reinterpret_cast<unsigned char*>(vector.data()), static_cast<int>(vector.size())));
    }
    if (vector.size() != vectorSize())
      fail(ErrorCode::kBadValue, "the initial vector of AES in the mode {} has {} bytes", mode_,
           vectorSize());
    std::string tag(tagSize(), '\0');
    const std::string output = run(true, input, vector, tag);
    return vector + output + tag;
  }

  std::string decrypt(std::string_view input) const {
    if (input.empty() && mode_ == "ECB") return "";
    require(input.size() >= vectorSize() + tagSize() ? 1 : 0);
    std::string tag(input.substr(input.size() - tagSize()));
    return run(false, input.substr(vectorSize(), input.size() - vectorSize() - tagSize()),
               input.substr(0, vectorSize()), tag);
  }

 private:
  bool authenticates() const { return mode_ == "GCM"; }
  size_t tagSize() const { return authenticates() ? kAesBlockSize : 0; }

  static void require(int status) {
    if (status != 1)
      fail(ErrorCode::kBadValue, "AES failed: the key or the mode is wrong, or the input is damaged");
  }

  std::string run(bool encrypts, std::string_view input, std::string_view vector, std::string& tag) const {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* cipher = owner.get();
    const std::string name = fmt::format("AES-{}-{}", key_.size() * 8, mode_);
    require(EVP_CipherInit_ex(cipher, EVP_get_cipherbyname(name.c_str()), nullptr, bytesOf(key_),
                              bytesOf(vector), encrypts ? 1 : 0));
    std::string output(input.size() + kAesBlockSize, '\0');
    auto* out = reinterpret_cast<unsigned char*>(output.data());
    int written = 0;
    int closing = 0;
    if (!associated_.empty())
      require(EVP_CipherUpdate(cipher, nullptr, &written, bytesOf(associated_),
                               static_cast<int>(associated_.size())));
    require(EVP_CipherUpdate(cipher, out, &written, bytesOf(input), static_cast<int>(input.size())));
    if (authenticates() && !encrypts)
      require(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, kAesBlockSize, tag.data()));
    require(EVP_CipherFinal_ex(cipher, out + written, &closing));
    if (authenticates() && encrypts)
      require(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, kAesBlockSize, tag.data()));
    output.resize(written + closing);
    return output;
  }

  std::string_view key_;
  std::string mode_;
  std::string_view associated_;
};

Value aesDecrypt(Row& row) { return valueOf(Aes(row, row.textOr(4, "")).decrypt(row.text(0))); }

Value tryAesDecrypt(Row& row) {
  try {
    return aesDecrypt(row);
  } catch (const Error&) {
    return {};
  }
}

constexpr Definition kCiphers[] = {
    {"aes_encrypt", "binary, binary, string?, string?, binary?, binary? -> binary",
     [](Row& r) {
       return valueOf(Aes(r, r.textOr(5, "")).encrypt(r.text(0), std::string(r.textOr(4, ""))));
     }},
    {"aes_decrypt", "binary, binary, string?, string?, binary? -> binary", aesDecrypt},
    {"try_aes_decrypt", "binary, binary, string?, string?, binary? -> binary", tryAesDecrypt},
};

}  // namespace

Family cipherFamily() { return kCiphers; }

}  // namespace sandur::dialect
