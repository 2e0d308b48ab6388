#include "formats/files/listing.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/functions/values/value_cast.h"
#include "storage/location.h"

namespace sandur::files {
namespace {

using storage::ObjectInfo;

constexpr size_t kMostAlternatives = 10'000;

// a{b,c} stands for ab and ac.
std::vector<std::string> alternativesOf(const std::string& pattern) {
  std::vector<std::string> open = {pattern};
  std::vector<std::string> done;
  for (size_t i = 0; i < open.size(); ++i) {
    const std::string text = open[i];
    const size_t end = text.find('}');
    const size_t start = end == std::string::npos ? end : text.rfind('{', end);
    if (start == std::string::npos) {
      if (std::ranges::count(done, text) == 0) done.push_back(text);
      continue;
    }
    for (const std::string& choice : split(text.substr(start + 1, end - start - 1), ','))
      open.push_back(text.substr(0, start) + choice + text.substr(end + 1));
    if (open.size() > kMostAlternatives) fail(ErrorCode::kLimit, "{} has too many alternatives", pattern);
  }
  return done;
}

bool matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

// The files and folders at a path with wildcards. A name that exists as it is written means itself.
std::vector<ObjectInfo> expand(storage::ObjectStore& store, const std::string& path) {
  if (auto file = store.stat(path)) return {std::move(*file)};
  if (store.folderExists(path)) return {{.location = path, .isFolder = true}};
  const std::string parent = storage::parentOf(path);
  if (path.find_first_of("*?[") == std::string::npos || parent == path) return {};
  std::vector<ObjectInfo> found;
  const std::string pattern = storage::nameOf(path);
  for (const ObjectInfo& folder : expand(store, parent)) {
    if (!folder.isFolder) continue;
    for (ObjectInfo& entry : store.list(folder.location)) {
      const std::string name = storage::nameOf(entry.location);
      if (name == pattern || (!isHiddenName(name) && matches(pattern, name)))
        found.push_back(std::move(entry));
    }
  }
  return found;
}

std::vector<ObjectInfo> rootsOf(storage::ObjectStore& store, const std::string& path) {
  std::vector<ObjectInfo> roots = expand(store, path);
  if (roots.empty() && path.find('{') != std::string::npos) {
    std::set<std::string> seen;
    for (const std::string& alternative : alternativesOf(path)) {
      for (ObjectInfo& root : expand(store, alternative)) {
        if (seen.insert(root.location).second) roots.push_back(std::move(root));
      }
    }
  }
  if (roots.empty())
    throw errorOfClass(
        "PATH_NOT_FOUND"_class,
        fmt::format("Path does not exist: no file found at {}; a relative path starts at the lakehouse",
                    path));
  return roots;
}

// The options pathGlobFilter, modifiedAfter and modifiedBefore.
class FileFilter {
 public:
  FileFilter(const Services& services, const Properties& options)
      : patterns_(alternativesOf(propertyOr(options, "pathglobfilter", "*"))) {
    const dialect::TimeZone zone(propertyOr(options, "timezone", services.settings.timeZone));
    for (const auto& [name, bound] : {std::pair("modifiedAfter", &after_), {"modifiedBefore", &before_}}) {
      const auto text = options.find(toLower(name));
      if (text == options.end()) continue;
      const Value time = dialect::castText(text->second, Type::of(TypeKind::kTimestampTz), zone,
                                           dialect::CastMode::kChecked);
      if (time.isNull()) {
        fail(ErrorCode::kInvalidArgument, "The option {} takes a time such as 2024-01-31T09:00:00, not '{}'",
             name, text->second);
      }
      *bound = time.asInt();
    }
  }

  bool takes(const ObjectInfo& file) const {
    const std::string name = storage::nameOf(file.location);
    const int64_t modified = file.modifiedMillis * 1000;
    return modified > after_ && modified < before_ &&
           std::ranges::any_of(patterns_, [&](const auto& pattern) { return matches(pattern, name); });
  }

 private:
  std::vector<std::string> patterns_;
  int64_t after_ = INT64_MIN;
  int64_t before_ = INT64_MAX;
};

// Spark goes up from a file to one of the `bases`, or to the first plain folder above key=value ones.
std::string baseOf(const std::string& file, const std::set<std::string>& bases) {
  std::string folder = storage::parentOf(file);
  for (bool keyed = false; !bases.contains(folder) && folder != storage::parentOf(folder);) {
    const bool hasKey = storage::nameOf(folder).find('=') != std::string::npos;
    if (keyed && !hasKey) break;
    keyed = hasKey;
    folder = storage::parentOf(folder);
  }
  return folder;
}

std::set<std::string> basesOf(const Services& services, const std::vector<ObjectInfo>& roots,
                              const Properties& options) {
  std::set<std::string> bases;
  for (const ObjectInfo& root : roots) {
    if (!options.contains("basepath")) {
      bases.insert(root.isFolder ? root.location : storage::parentOf(root.location));
    } else if (const std::string base = services.locate(options.at("basepath"));
               storage::isWithin(base, root.location)) {
      bases.insert(base);
    } else {
      fail(ErrorCode::kInvalidArgument, "{} does not lie in {}, which the option basePath names",
           root.location, base);
    }
  }
  return bases;
}

struct Candidate {
  ListedFile file;
  std::string base;
  bool atTop = false;  // named by a path, or right in a folder that is
};

std::vector<ListedFile> chooseFiles(const Services& services, std::vector<Candidate> candidates,
                                    bool recursive) {
  const auto keyed =
      std::ranges::find_if(candidates, [](const Candidate& one) { return !one.file.values.empty(); });
  const bool partitioned = keyed != candidates.end();
  for (const Candidate& one : candidates) {
    if (!partitioned) break;
    const std::string base = one.file.values.empty() ? storage::parentOf(one.file.path) : one.base;
    if (base == keyed->base) continue;
    fail(
        ErrorCode::kAnalysis,
        "Conflicting directory structures: {} lies in key=value folders of {}, and {} does not. Read each by "
        "itself, name their common folder with the option basePath, or set recursiveFileLookup to read all "
        "files without the folders' columns",
        keyed->file.path, keyed->base, one.file.path);
  }
  std::vector<ListedFile> files;
  std::string leftOut;
  std::set<std::string> seen;
  for (Candidate& one : candidates) {
    if (partitioned ? !one.file.values.empty() : one.atTop) {
      // Spark reads a file once for each path that leads to it, but only where it stays at the top.
      if (!(partitioned || recursive) || seen.insert(one.file.path).second)
        files.push_back(std::move(one.file));
    } else if (leftOut.empty()) {
      leftOut = one.file.path;
    }
  }
  if (!leftOut.empty()) {
    services.notice(
        fmt::format("As in Spark, files {} are left out, such as {}. The option recursiveFileLookup "
                    "reads them.",
                    partitioned ? "beside key=value folders" : "in plain subfolders", leftOut));
  }
  return files;
}

}  // namespace

std::vector<ListedFile> listAsSpark(const Services& services, const std::vector<std::string>& paths,
                                    const Properties& options) {
  std::vector<ObjectInfo> roots;
  for (const std::string& path : paths)
    std::ranges::move(rootsOf(*services.store, path), back_inserter(roots));
  const std::set<std::string> bases = basesOf(services, roots, options);
  const bool recursive = booleanProperty(options, "recursivefilelookup", false);
  const FileFilter filter(services, options);
  std::vector<Candidate> candidates;
  for (const ObjectInfo& root : roots) {
    services.checkInterrupt();
    for (const ObjectInfo& file :
         root.isFolder ? filesBelow(*services.store, root.location) : std::vector{root}) {
      const bool takes = filter.takes(file);
      Candidate& one = candidates.emplace_back(
          Candidate{{file.location, takes ? file.size : 0, {}, !takes, file.modifiedMillis}});
      one.atTop = recursive || !root.isFolder || storage::parentOf(file.location) == root.location;
      if (recursive) continue;
      one.base = baseOf(file.location, bases);
      one.file.values = folderValues(one.base, file.location);
    }
  }
  std::erase_if(candidates,
                [](const Candidate& one) { return one.file.filteredOut && one.file.values.empty(); });
  return chooseFiles(services, std::move(candidates), recursive);
}

std::vector<ListedFile> listAtAnyDepth(storage::ObjectStore& store, const std::vector<std::string>& paths) {
  std::vector<ListedFile> files;
  for (const std::string& path : paths) {
    for (const ObjectInfo& file : findFiles(store, path))
      files.push_back(
          {file.location, file.size, folderValues(path, file.location), false, file.modifiedMillis});
  }
  return files;
}

}  // namespace sandur::files
