// Escaping for URLs, and their parts as Java's URI class finds them.
#include <arpa/inet.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "base/percent.h"
#include "base/strings.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/values/charset.h"
#include "dialect/functions/values/java_regex.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

using UrlPart = std::optional<std::string_view>;
constexpr size_t kAbsent = std::string_view::npos;

bool isAlphanumericOr(char c, std::string_view marks) {
  return isAsciiLetter(c) || isAsciiDigit(c) || marks.find(c) != kAbsent;
}

bool isMadeOf(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [&](char c) { return isAlphanumericOr(c, marks); });
}

// Java's URLEncoder and URLDecoder follow HTML's forms, in which a plus sign is a space.
Value urlEncode(Row& row) {
  std::string out = percentEncode(row.text(0), ".-*_ ");
  std::ranges::replace(out, ' ', '+');
  return valueOf(std::move(out));
}

template <bool kTries>
Value urlDecode(Row& row) {
  const std::string_view text = row.text(0);
  for (size_t at = 0; (at = text.find('%', at)) != kAbsent; ++at) {
    if (startsWithPercentEscape(text.substr(at))) continue;
    if (kTries) return {};
    fail(ErrorCode::kBadValue, "CANNOT_DECODE_URL"_class,
         "'{}' has a % without two hexadecimal digits after it; try_url_decode gives NULL instead", text);
  }
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return valueOf(repairedUtf8(percentDecode(spaced)));
}

// Whether a part has only unreserved characters, escapes, visible characters beyond ASCII, and these marks.
bool isLegalPart(UrlPart part, std::string_view marks) {
  const std::string_view text = part.value_or("");
  for (size_t at = 0; at < text.size(); ++at) {
    const bool plain = (text[at] & 0x80) != 0 || isAlphanumericOr(text[at], "_-!.~'()*;:&=+$,") ||
                       marks.find(text[at]) != kAbsent;
    if (text[at] == '%' ? !startsWithPercentEscape(text.substr(at)) : !plain) return false;
  }
  return isAscii(text) || std::ranges::none_of(toCodePoints(text), [](UChar32 c) {
           return u_isISOControl(c) || u_isJavaSpaceChar(c);
         });
}

// Cuts `text` at its first `mark`, and gives what followed that.
UrlPart cutAt(std::string_view& text, char mark) {
  const size_t at = text.find(mark);
  if (at == kAbsent) return std::nullopt;
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

bool isHostName(std::string_view host) {
  std::vector<std::string> labels = split(host, '.');
  if (labels.size() == 4 && std::ranges::all_of(labels, [](const std::string& label) {
        return parseNumber<uint8_t>(label).has_value();
      })) {
    return true;
  }
  if (host.ends_with('.')) labels.pop_back();
  const auto isLabel = [](const std::string& label) {
    return !label.empty() && isMadeOf(label, "-") && label.front() != '-' && label.back() != '-';
  };
  return !labels.empty() && std::ranges::all_of(labels, isLabel) &&
         (labels.size() == 1 || isAsciiLetter(labels.back()[0]));
}

bool isBracketedAddress(std::string_view host) {
  in6_addr address{};
  return host.starts_with('[') && host.ends_with(']') &&
         inet_pton(AF_INET6,
                   std::string(host.substr(1, std::min(host.find('%'), host.size() - 1) - 1)).c_str(),
                   &address) == 1;
}

struct Url {
  UrlPart protocol, authority, user, host, path, query, fragment;

  // An authority that is not user@host:port is legal too, but has no host.
  bool readAuthority() {
    std::string_view before = *authority;
    const UrlPart after = cutAt(before, '@');
    const std::string_view server = after.value_or(before);
    const std::string_view name =
        server.substr(0, server.find(':', server.starts_with('[') ? server.find(']') : 0));
    const std::string_view port = server.substr(std::min(name.size() + 1, server.size()));
    const bool hasPort = port.empty() || (isAsciiDigit(port[0]) && parseNumber<int32_t>(port));
    if (!hasPort || !(isHostName(name) || isBracketedAddress(name)) || (after && !isLegalPart(before, ""))) {
      return isLegalPart(authority, "@");
    }
    host = name;
    if (after) user = before;
    return true;
  }

  bool read(std::string_view text) {
    fragment = cutAt(text, '#');
    if (!isLegalPart(fragment, "/?@[]")) return false;
    if (const size_t colon = text.find_first_of(":/?"); colon != kAbsent && text[colon] == ':') {
      protocol = text.substr(0, colon);
      if (!isAsciiLetter(text[0]) || !isMadeOf(*protocol, "+-.")) return false;
      text.remove_prefix(colon + 1);
      if (!text.starts_with('/')) return !text.empty() && isLegalPart(text, "/?@[]");
    }
    query = cutAt(text, '?');
    if (text.starts_with("//")) {
      const size_t end = std::min(text.find('/', 2), text.size());
      if (end > 2) authority = text.substr(2, end - 2);
      text.remove_prefix(end);
      if (authority ? !readAuthority() : text.empty() && !query && !fragment) return false;
    }
    path = text;
    return isLegalPart(path, "/@") && isLegalPart(query, "/?@[]");
  }
};

// Spark puts the key into a regular expression as it is.
struct QueryKey : JavaRegex {
  explicit QueryKey(std::string_view key) : JavaRegex(fmt::format("(&|^){}=([^&]*)", key)) {}
};

template <bool kTries>
Value parseUrl(Row& row) {
  const std::string_view part = row.text(1);
  if (row.size() == 3 && part != "QUERY") return {};
  Url url;
  if (!url.read(row.text(0))) {
    if (kTries || !row.modes().ansi) return {};
    fail(ErrorCode::kBadValue, "INVALID_URL"_class, "'{}' is not a URL; try_parse_url gives NULL instead",
         row.text(0));
  }
  if (row.size() == 3) {
    if (!url.query) return {};
    QueryKey& key = row.prepared<QueryKey>(2);
    key.search(*url.query);
    return key.next() ? valueOf(key.group(2)) : Value{};
  }
  if (part == "FILE")
    return url.query ? valueOf(fmt::format("{}?{}", *url.path, *url.query)) : valueOf(url.path);
  const std::pair<std::string_view, UrlPart> parts[] = {
      {"HOST", url.host},         {"PATH", url.path},           {"QUERY", url.query},  {"REF", url.fragment},
      {"PROTOCOL", url.protocol}, {"AUTHORITY", url.authority}, {"USERINFO", url.user}};
  for (const auto& [name, text] : parts) {
    if (name == part) return valueOf(text);
  }
  return {};
}

constexpr Definition kUrls[] = {
    {"url_encode", "string -> string", urlEncode},
    {"url_decode", "string -> string", urlDecode<false>},
    {"try_url_decode", "string -> string", urlDecode<true>},
    {"parse_url", "string, string, string? -> string", parseUrl<false>},
    {"try_parse_url", "string, string, string? -> string", parseUrl<true>},
};

}  // namespace

Family urlFamily() { return kUrls; }

}  // namespace sandur::dialect
