#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/strings.h"

namespace sandur::storage {

// The value of an environment variable, or the empty string.
using Environment = std::function<std::string(const std::string&)>;
std::string processEnvironment(const std::string& name);

// A value, and the name under which the user gave it. Messages may show the name only.
struct Setting {
  std::string name;
  std::string value;

  explicit operator bool() const { return !value.empty(); }
};

// Where addresses and credentials come from. Each lookup gives the first name that is set.
class CloudSettings {
 public:
  CloudSettings(Properties properties, Environment environment)
      : properties_(std::move(properties)), environment_(std::move(environment)) {}

  // Hadoop's keys, with or without Spark's prefix "spark.hadoop.".
  Setting hadoop(std::initializer_list<std::string> keys) const;
  Setting variable(std::initializer_list<std::string> names) const;

 private:
  Properties properties_;
  Environment environment_;
};

// The settings, with the Hadoop keys of each catalog whose warehouse lies in the bucket or container `root`
// ("spark.sql.catalog.NAME.hadoop.KEY") in place of the session's.
Properties withCatalogKeys(const Properties& settings, const std::string& root);

// The file of the authorities that HTTPS trusts: the one that the user named, or else the system's.
std::string certificateFile(const Setting& named);

// Whether `name` can stand in a URL's host without changing which server is meant.
bool isHostName(std::string_view name);

// The URL without its closing slash. Throws unless it is plain http or https, with no password or query.
std::string checkedEndpoint(const Setting& url);

}  // namespace sandur::storage
