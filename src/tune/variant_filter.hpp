#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace glconv::tuner {

/// A variant's name without its parameters.
inline std::string_view family_of(std::string_view name) { return name.substr(0, name.find(':')); }

/// The variants that a user asked for by name, family, glob or Psychtoolbox's number.
class VariantFilter {
 public:
  explicit VariantFilter(std::string_view list);

  bool empty() const { return patterns_.empty(); }
  /// An empty filter admits all.
  bool admits(const std::string& name) const;
  /// Whether it spells the name out.
  bool insists_on(const std::string& name) const;
  bool may_admit_shaders() const;
  /// Throws if a pattern matches none of the names. With `shaders_unknown`, any that is for shaders passes.
  void check_known(const std::vector<std::string>& names, bool shaders_unknown = false) const;

 private:
  std::vector<std::string> patterns_;
};

}  // namespace glconv::tuner
