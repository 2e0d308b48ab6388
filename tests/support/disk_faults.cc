// A library for LD_PRELOAD that makes one call to the local disk go wrong. tests/support/faults.py sets:
//   DISK_FAULT_FOLDER  only calls on paths within this folder count
//   DISK_FAULT_LOG     a file that gets the name of each such call, one to a line
//   DISK_FAULT_CALL    the number of the call to spoil, from 0
//   DISK_FAULT_KIND    before: it fails; after: it is done, but fails; lost: it is done, and the process is
//                      killed; full: from then on, whatever needs space fails;
//                      no-links: the disk has no hard links; paused: the process stops once, with SIGSTOP,
//                      before its first metadata file gets its name
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

std::atomic<long> calls = 0;
std::atomic<bool> hasPaused = false;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string pathOf(int descriptor) {
  std::string path(4096, '\0');
  const ssize_t size =
      readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), path.data(), path.size());
  return path.substr(0, size < 0 ? 0 : size);
}

void record(const std::string& name) {
  static const long log = syscall(SYS_openat, AT_FDCWD, variable("DISK_FAULT_LOG").c_str(),
                                  O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  syscall(SYS_write, log, (name + "\n").c_str(), name.size() + 1);
}

template <typename Result, typename... Arguments>
Result intercept(const std::string& name, const std::string& path, Result failure, Arguments... arguments) {
  const auto real = reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name.c_str()));
  if (!path.starts_with(variable("DISK_FAULT_FOLDER"))) return real(arguments...);
  record(name);

  const long distance = calls++ - std::strtol(variable("DISK_FAULT_CALL").c_str(), nullptr, 10);
  const std::string kind = variable("DISK_FAULT_KIND");
  if (kind == "paused" && name == "link" && path.ends_with(".metadata.json") && !hasPaused.exchange(true)) {
    raise(SIGSTOP);
  }
  if (kind == "no-links" && name == "link") {
    errno = EPERM;
    return failure;
  }
  const bool needsSpace = name == "write" || name == "link" || name == "mkdir" || name == "symlink";
  if (kind == "full" ? distance < 0 || !needsSpace : distance != 0) return real(arguments...);
  if (kind == "after" || kind == "lost") real(arguments...);
  if (kind == "lost") raise(SIGKILL);
  errno = kind == "full" ? ENOSPC : EIO;
  return failure;
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return intercept("open", path, -1, path, flags, mode);
}

DIR* opendir(const char* path) { return intercept<DIR*>("opendir", path, nullptr, path); }

ssize_t pread(int file, void* buffer, size_t size, off_t offset) {
  return intercept<ssize_t>("pread", pathOf(file), -1, file, buffer, size, offset);
}

ssize_t write(int file, const void* buffer, size_t size) {
  return intercept<ssize_t>("write", pathOf(file), -1, file, buffer, size);
}

int stat(const char* path, struct stat* status) noexcept { return intercept("stat", path, -1, path, status); }
int fsync(int file) { return intercept("fsync", pathOf(file), -1, file); }
int link(const char* from, const char* to) noexcept { return intercept("link", to, -1, from, to); }
int symlink(const char* from, const char* to) noexcept { return intercept("symlink", to, -1, from, to); }
int rename(const char* from, const char* to) noexcept { return intercept("rename", to, -1, from, to); }
int mkdir(const char* path, mode_t mode) noexcept { return intercept("mkdir", path, -1, path, mode); }
int unlink(const char* path) noexcept { return intercept("unlink", path, -1, path); }
}
