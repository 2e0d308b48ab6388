#pragma once

#include <mutex>
#include <string>
#include <string_view>

namespace sandur::connect {

// The modules, files and archives that a client adds for its functions, in a temporary folder that ends with
// this object. _worker/artifacts.py reads it. Thread-safe.
class Artifacts {
 public:
  Artifacts() = default;
  Artifacts(const Artifacts&) = delete;
  ~Artifacts();

  // Whether the name is one such as pyfiles/a.py, files/a.txt or archives/a.zip#folder.
  static bool takes(std::string_view name);
  // As in Spark, a name keeps its bytes: other ones are refused.
  void add(const std::string& name, std::string_view bytes);
  // Empty until one is added.
  std::string folder() const;

 private:
  mutable std::mutex mutex_;
  std::string folder_;
};

}  // namespace sandur::connect
