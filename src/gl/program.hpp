#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>

#include "gl/object.hpp"
#include "glconv/error.hpp"
#include "platform/disk_cache.hpp"
#include "shader/source.hpp"

namespace glconv::gl {

/// The driver refused a shader. The message holds its log.
class CompileError : public Error {
 public:
  using Error::Error;
};

/// A compute program, or a fragment program that covers the viewport.
class Program {
 public:
  /// Starts building, from a stored binary if there is one. Drivers may carry on in the background.
  Program(Context& context, shader::Source source, std::string key, const DiskCache& binaries);

  /// Makes it current, once it is built.
  void use();
  /// -1, which GL ignores, for a uniform that the program does not use. Call use() first.
  GLint location(std::string_view uniform);
  /// What the driver had to say while building.
  const std::string& log() const { return log_; }

 private:
  bool load_binary();
  void store_binary() const;
  void start_compiling();
  void finish_compiling();
  bool linked() const;

  Context& context_;
  shader::Source source_;
  std::string key_;
  const DiskCache& binaries_;
  Object program_;
  bool finished_ = false;
  bool usable_ = false;
  std::string log_;
  std::map<std::string, GLint, std::less<>> locations_;
};

/// Keeps the programs that were asked for last, so that equal text compiles once.
class ProgramCache {
 public:
  explicit ProgramCache(Context& context) : context_(context), binaries_("programs") {}

  std::shared_ptr<Program> get(const shader::Source& source);

 private:
  Context& context_;
  DiskCache binaries_;
  std::list<std::pair<std::string, std::shared_ptr<Program>>> newest_first_;
};

}  // namespace glconv::gl
