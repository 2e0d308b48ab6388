#include "serve/connect/python/artifacts.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "base/error.h"
#include "base/strings.h"

namespace sandur::connect {
namespace {

constexpr std::array<std::string_view, 3> kArtifactKinds{"pyfiles", "files", "archives"};

std::string newArtifactFolder() {
  std::string folder = std::filesystem::temp_directory_path() / "sandur-artifacts-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) fail(ErrorCode::kIo, "cannot make the folder {}", folder);
  for (const std::string_view kind : kArtifactKinds)
    std::filesystem::create_directory(std::filesystem::path(folder) / kind);
  return folder;
}

}  // namespace

Artifacts::~Artifacts() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

bool Artifacts::takes(std::string_view name) {
  const std::vector<std::string> parts = split(name, '/');
  const auto isName = [](const std::string& part) { return !part.empty() && part != "." && part != ".."; };
  return parts.size() == 2 && std::ranges::count(kArtifactKinds, parts[0]) > 0 && isName(parts[1]) &&
         std::ranges::all_of(split(parts[1], '#'), isName) && name.find('\0') == std::string_view::npos;
}

void Artifacts::add(const std::string& name, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  if (folder_.empty()) folder_ = newArtifactFolder();
  const std::filesystem::path path = std::filesystem::path(folder_) / name;
  if (std::ifstream old(path, std::ios::binary); old) {
    if (std::filesystem::is_regular_file(path) &&
        std::string(std::istreambuf_iterator<char>(old), {}) == bytes)
      return;
    fail(ErrorCode::kAlreadyExists, "ARTIFACT_ALREADY_EXISTS"_class,
         "The session has another {} already; give this one a new name", name);
  }
  // No worker sees half of it.
  const std::filesystem::path waiting = std::filesystem::path(folder_) / "waiting";
  std::ofstream file(waiting, std::ios::binary);
  file.write(bytes.data(), std::ssize(bytes));
  file.close();
  std::error_code error;
  if (file) std::filesystem::rename(waiting, path, error);
  if (!file || error) fail(ErrorCode::kIo, "cannot write {}", path.string());
}

std::string Artifacts::folder() const {
  const std::scoped_lock lock(mutex_);
  return folder_;
}

}  // namespace sandur::connect
