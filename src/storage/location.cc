#include "storage/location.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/percent.h"
#include "base/strings.h"

namespace sandur::storage {
namespace {

constexpr std::string_view kOneLakeHost = "onelake.dfs.fabric.microsoft.com";

// The length of "scheme" in "scheme:/...", or zero. Its characters are those of RFC 3986, 3.1.
size_t schemeLength(std::string_view location) {
  if (location.empty() || !isAsciiLetter(location[0])) return 0;
  const auto end = std::ranges::find_if_not(location, [](char c) {
    return isAsciiLetter(c) || isAsciiDigit(c) || c == '+' || c == '-' || c == '.';
  });
  const size_t length = end - location.begin();
  return location.substr(length).starts_with(":/") ? length : 0;
}

// The length of what stands before the path: "scheme://authority", "scheme:" or nothing.
size_t rootLength(std::string_view location) {
  const size_t scheme = schemeLength(location);
  if (scheme == 0) return 0;
  if (!location.substr(scheme).starts_with("://")) return scheme + 1;
  return std::min(location.find('/', scheme + 3), location.size());
}

std::string cleanPath(std::string_view path) {
  const bool rooted = path.starts_with('/');
  const auto isOdd = [](char a, char b) {
    return static_cast<int>(a == '/') & (static_cast<int>(b == '/') | static_cast<int>(b == '.'));
  };
  int odd = 0;  // without a branch, so that the loop is vectorized
  for (size_t i = 1; i < path.size(); ++i) odd |= isOdd(path[i - 1], path[i]);
  const bool plain = odd == 0 && !path.starts_with('.') && !path.ends_with('/');
  if (plain) return std::string(path);

  std::vector<std::string> kept;
  for (std::string& segment : split(path, '/')) {
    if (segment.empty() || segment == ".") continue;
    if (segment == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (segment != ".." || !rooted) {
      kept.push_back(std::move(segment));
    }
  }
  return (rooted ? "/" : "") + join(kept, "/");
}

// The dfs host of the same service as `host`, which is in lower case. Empty unless it is Azure's or
// OneLake's.
std::string dfsHostOf(std::string_view host) {
  // How a host ends, and how its dfs host does.
  static constexpr std::pair<std::string_view, std::string_view> kEndings[] = {
      {".dfs.core.windows.net", ".dfs.core.windows.net"},
      {".blob.core.windows.net", ".dfs.core.windows.net"},
      {".dfs.fabric.microsoft.com", ".dfs.fabric.microsoft.com"},
      {".blob.fabric.microsoft.com", ".dfs.fabric.microsoft.com"},
      {"api.onelake.fabric.microsoft.com", kOneLakeHost},
      {".onelake.fabric.microsoft.com", ".dfs.fabric.microsoft.com"}};
  for (const auto& [ending, dfsEnding] : kEndings) {
    if (host.ends_with(ending))
      return fmt::format("{}{}", host.substr(0, host.size() - ending.size()), dfsEnding);
  }
  return "";
}

bool isOneLakeHost(std::string_view dfsHost) { return dfsHost.ends_with(".dfs.fabric.microsoft.com"); }

bool isGuid(std::string_view text) {
  return text.size() == 36 && std::ranges::count(text, '-') == 4 && text[8] == '-' &&
         text.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos;
}

// `path` is clean, and begins with a slash unless it is empty.
std::string azureLocation(std::string container, const std::string& dfsHost, std::string_view path) {
  if (!isOneLakeHost(dfsHost)) return fmt::format("abfss://{}@{}{}", container, dfsHost, path);
  constexpr std::string_view kItemType = ".Lakehouse";
  std::string item(path.substr(0, path.find('/', 1)));
  if (isGuid(container)) container = toLower(container);
  if (!item.empty() && isGuid(std::string_view(item).substr(1))) item = toLower(item);
  if (toLower(item).ends_with(".lakehouse"))
    item.replace(item.size() - kItemType.size(), kItemType.size(), kItemType);
  return fmt::format("abfss://{}@{}{}{}", container, kOneLakeHost, item, path.substr(item.size()));
}

// "https://ACCOUNT.dfs.core.windows.net/CONTAINER/PATH" and its like, spelled as Hadoop does.
std::string azureUrlToAbfss(const std::string& dfsHost, std::string_view path) {
  if (path.find('?') != std::string_view::npos) {
    fail(ErrorCode::kInvalidArgument,
         "An address on {} has a query after '?'. Leave it out, and put a SAS token in "
         "AZURE_STORAGE_SAS_TOKEN.",
         dfsHost);
  }
  const std::string clean = cleanPath(percentDecode(path.empty() ? "/" : path));
  const size_t end = std::min(clean.find('/', 1), clean.size());
  return azureLocation(clean.substr(1, end - 1), dfsHost, clean.substr(end));
}

// Locations are shown in messages and kept in tables. A '?' alone can be part of an object's name.
void requireNoSecret(std::string_view scheme, std::string_view authority, std::string_view location) {
  const size_t colon = authority.find(':');
  const bool hasPassword = colon != std::string_view::npos &&
                           (scheme == "s3" || authority.find('@', colon) != std::string_view::npos);
  const std::string query = toLower(location.substr(std::min(location.find('?'), location.size())));
  const bool isSigned =
      std::ranges::any_of(std::initializer_list<std::string_view>{"?sig=", "&sig=", "signature="},
                          [&](std::string_view key) { return query.find(key) != std::string::npos; });
  if (!hasPassword && !isSigned) return;
  fail(ErrorCode::kInvalidArgument, "An address that begins with {}:// holds {}. Leave it out, and set {}.",
       scheme, isSigned ? "a signature after '?'" : "a password or a port",
       scheme == "s3"      ? "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL"
       : scheme == "abfss" ? "AZURE_STORAGE_SAS_TOKEN or AZURE_STORAGE_ACCOUNT_KEY"
                           : "the store's variables for an s3:// or abfss:// address");
}

}  // namespace

bool isAbsolute(std::string_view location) { return location.starts_with('/') || schemeLength(location) > 0; }

bool isLocal(std::string_view location) {
  const size_t scheme = schemeLength(location);
  return scheme == 0 || equalsIgnoreCase(location.substr(0, scheme), "file");
}

bool isOneLake(std::string_view location) { return !oneLakeHostOf(location).empty(); }

std::string oneLakeHostOf(std::string_view location) {
  const std::string root = toLower(location.substr(0, rootLength(location)));
  if (!root.starts_with("abfss://") && !root.starts_with("abfs://") && !root.starts_with("https://"))
    return "";
  const std::string host = dfsHostOf(std::string_view(root).substr(root.find_last_of("/@") + 1));
  return isOneLakeHost(host) ? host : "";
}

std::string normalize(std::string_view location) {
  const size_t schemeEnd = schemeLength(location);
  if (schemeEnd == 0) return cleanPath(location.starts_with("file:") ? location.substr(5) : location);

  const size_t root = rootLength(location);
  std::string scheme = toLower(location.substr(0, schemeEnd));
  std::string authority(root > schemeEnd + 1 ? location.substr(schemeEnd + 3, root - schemeEnd - 3) : "");
  std::string path = cleanPath(location.substr(root));
  if (path == "/") path.clear();

  if (scheme == "file" && (authority.empty() || authority == "localhost")) return path.empty() ? "/" : path;
  if (scheme == "s3a" || scheme == "s3n") scheme = "s3";
  if (scheme == "abfs") scheme = "abfss";
  if (scheme == "https" && authority.find('@') == std::string::npos) {
    const std::string host = dfsHostOf(toLower(authority));
    if (!host.empty()) return azureUrlToAbfss(host, location.substr(root));
  }
  requireNoSecret(scheme, authority, location);
  if (const size_t at = authority.rfind('@'); scheme == "abfss" && at != std::string::npos) {
    authority = authority.substr(0, at) + toLower(authority.substr(at));
    if (const std::string host = dfsHostOf(std::string_view(authority).substr(at + 1)); !host.empty()) {
      // The name of a workspace may hold a space, which a URI escapes.
      std::string container = authority.substr(0, at);
      for (size_t space = 0; (space = container.find("%20")) != std::string::npos;)
        container.replace(space, 3, " ");
      return azureLocation(std::move(container), host, path);
    }
  }
  if (authority.empty() && !path.empty()) return scheme + ":" + path;
  return scheme + "://" + authority + path;
}

std::string resolve(std::string_view base, std::string_view location) {
  std::string normal = normalize(location);
  return isAbsolute(location) ? normal : normalize(child(normalize(base), normal));
}

std::string recordedForm(std::string_view location) {
  std::string normal = normalize(location);
  if (normal.starts_with("s3://")) normal.insert(2, "a");
  return normal;
}

void requireRecordable(std::string_view location) {
  if (!isOneLake(location)) return;
  const std::string normal = normalize(location);
  const size_t start = normal.find("://") + 3;
  const std::string workspace = normal.substr(start, normal.rfind('@', rootLength(normal)) - start);
  const auto isPlain = [](char c) {
    return isAsciiLetter(c) || isAsciiDigit(c) || c == '-' || c == '_' || c == '.';
  };
  if (std::ranges::all_of(workspace, isPlain)) return;
  fail(ErrorCode::kInvalidArgument,
       "Cannot create a table in the workspace '{}' by that name, since Spark cannot read such an address. "
       "Give "
       "the lakehouse as abfss://WORKSPACE_GUID@{}/LAKEHOUSE_GUID; both are in its URL in Fabric.",
       workspace, kOneLakeHost);
}

std::string child(std::string_view folder, std::string_view name) {
  std::string location;
  location.reserve(folder.size() + 1 + name.size());
  location = folder;
  if (!folder.empty() && !name.empty() && !folder.ends_with('/')) location += '/';
  return location += name;
}

std::string parentOf(std::string_view location) {
  const size_t root = rootLength(location);
  while (location.size() > root + 1 && location.ends_with('/')) location.remove_suffix(1);
  const size_t slash = location.rfind('/');
  if (slash == std::string_view::npos) return "";
  if (slash < root) return std::string(location);
  const bool keepsSlash = slash == root && isLocal(location);
  return std::string(location.substr(0, keepsSlash ? slash + 1 : slash));
}

std::string nameOf(std::string_view location) {
  while (location.ends_with('/')) location.remove_suffix(1);
  return std::string(location.substr(location.rfind('/') + 1));
}

bool isWithin(std::string_view folder, std::string_view location) {
  if (!location.starts_with(folder)) return false;
  return location.size() == folder.size() || folder.ends_with('/') || location[folder.size()] == '/';
}

}  // namespace sandur::storage
