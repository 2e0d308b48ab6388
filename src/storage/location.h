#pragma once

#include <string>
#include <string_view>

// A location is a plain string, never URI-encoded: an absolute local path, "s3://bucket/key" or
// "abfss://container@host/path". In its normal form it has no "file:", no "." or ".." or empty segment
// and no closing slash, so two normal locations name the same object when they are equal.
namespace sandur::storage {

// Whether it begins with a scheme or a slash.
bool isAbsolute(std::string_view location);
bool isLocal(std::string_view location);

// Whether it lies in Fabric's OneLake, in any spelling.
bool isOneLake(std::string_view location);

// The dfs host that a location on OneLake names, which may be a region's or a workspace's; else empty.
std::string oneLakeHostOf(std::string_view location);

// The normal form of any spelling ("file:/x", "s3a://", "abfs://", Azure's "https://"). A relative
// location stays relative, and an unknown scheme such as "hdfs://" is kept. On OneLake it is
// "abfss://WORKSPACE@onelake.dfs.fabric.microsoft.com/ITEM.Lakehouse/PATH", with any GUID in lower case.
// Throws kInvalidArgument for an address that is malformed or holds a secret.
std::string normalize(std::string_view location);

// The normal form of `location`, which starts at the absolute `base` when it is relative.
std::string resolve(std::string_view base, std::string_view location);

// The normal form as table metadata should hold it: with "s3a://", the one spelling of S3 that a
// Spark without further settings can read.
std::string recordedForm(std::string_view location);

// Throws kInvalidArgument if Hadoop could not read the location from the metadata of a new table: its abfss
// takes no space or the like in the name of a workspace.
void requireRecordable(std::string_view location);

// These keep the spelling that they are given. The parent of a root is that root.
std::string child(std::string_view folder, std::string_view name);
std::string parentOf(std::string_view location);
std::string nameOf(std::string_view location);

// Whether the normal `location` is the normal `folder` or lies below it.
bool isWithin(std::string_view folder, std::string_view location);

}  // namespace sandur::storage
