#include "storage/remote/cloud_settings.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "storage/location.h"

namespace sandur::storage {

std::string processEnvironment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

Setting CloudSettings::hadoop(std::initializer_list<std::string> keys) const {
  for (const std::string& key : keys) {
    for (const std::string& name : {"spark.hadoop." + key, key}) {
      if (Setting found{name, propertyOr(properties_, name, "")}) return found;
    }
  }
  return {};
}

Setting CloudSettings::variable(std::initializer_list<std::string> names) const {
  for (const std::string& name : names) {
    if (Setting found{name, environment_(name)}) return found;
  }
  return {};
}

Properties withCatalogKeys(const Properties& settings, const std::string& root) {
  constexpr std::string_view kWarehouse = "warehouse";
  Properties merged = settings;
  for (const auto& [name, warehouse] : settings) {
    if (!name.starts_with("spark.sql.catalog.") || !name.ends_with(kWarehouse)) continue;
    if (!isWithin(root, normalize(warehouse))) continue;
    const std::string prefix = name.substr(0, name.size() - kWarehouse.size()) + "hadoop.";
    for (const auto& [key, value] : settings) {
      if (key.starts_with(prefix)) merged["spark.hadoop." + key.substr(prefix.size())] = value;
    }
  }
  return merged;
}

std::string certificateFile(const Setting& named) {
  if (named) return named.value;
  // Those of Debian, Red Hat and SUSE. curl knows only the place that it was built with, inside conda.
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem"}) {
    if (access(bundle, R_OK) == 0) return bundle;
  }
  return "";
}

bool isHostName(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return isAsciiLetter(c) || isAsciiDigit(c) || c == '-' || c == '.' || c == '_';
  });
}

std::string checkedEndpoint(const Setting& url) {
  std::string_view value = url.value;
  while (value.ends_with('/')) value.remove_suffix(1);
  const bool isHttp = value.starts_with("http://") || value.starts_with("https://");
  if (!isHttp || value.find_first_of("@?# ") != std::string_view::npos) {
    fail(ErrorCode::kInvalidArgument,
         "The endpoint in {} must look like https://HOST or http://HOST:PORT, with no password or query.",
         url.name);
  }
  return std::string(value);
}

}  // namespace sandur::storage
