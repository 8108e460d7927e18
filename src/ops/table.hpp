#pragma once

#include <functional>
#include <variant>

#include "ops/operation.hpp"

namespace glconv::ops {

using Kind = ParameterInfo::Kind;

/// The arguments of a function other than its images, with numbers worked out and defaults filled in.
class Arguments {
 public:
  using Value = std::variant<double, std::string, Kernel, LiveKernel, LiveGaze, UserShader>;

  /// How many images it is given.
  int images = 0;
  /// Whether some number depends on a parameter, so that the operation will be made again with others.
  bool may_change = false;
  std::vector<std::pair<std::string, Value>> values;

  bool has(std::string_view name) const { return find(name) != nullptr; }
  /// Null unless the argument is there, and of this type.
  template <class Type>
  const Type* get_if(std::string_view name) const {
    return std::get_if<Type>(find(name));
  }

  // For arguments of the kinds that give these.
  double number(std::string_view name) const { return *get_if<double>(name); }
  std::optional<double> optional_number(std::string_view name) const;
  int integer(std::string_view name) const { return static_cast<int>(number(name)); }
  bool flag(std::string_view name) const { return number(name) != 0; }
  /// A number comes as its digits.
  std::string word(std::string_view name) const;
  Kernel matrix(std::string_view name) const;
  /// From a number, a matrix, or a text such as "nan,0,1".
  std::vector<double> numbers(std::string_view name) const;
  /// The argument for border_parameter.
  Border border() const;

 private:
  const Value* find(std::string_view name) const;
};

constexpr ParameterInfo border_parameter{"border", Kind::word, "replicate",
                                         "replicate, zero, symmetric, reflect101, wrap, or a constant"};
Argument argument_for(Border border);
Argument argument_for(std::span<const double> numbers);

/// A call that is to be made again for a lattice.
struct LatticeCall {
  /// They are on the lattice already.
  std::vector<Argument> images;
  NamedArguments given;
  const Arguments& values;
  const Operation& operation;
  /// That of its first image. A function that rescales sets the result's `picture`.
  Lattice& lattice;
};

/// A call of a function that hands its arguments on to others.
struct Composition {
  std::span<const Node> images;
  /// As they were given, so they may have units or depend on parameters.
  const NamedArguments& given;
  const Arguments& values;
};

/// A row of the table of operations. Formulas, their help and the bindings all come from these.
struct Definition {
  FunctionInfo info;
  std::function<OperationPtr(const Arguments&)> make = nullptr;
  /// For a function that is written in terms of others. Where it gives nothing, `make` applies.
  std::optional<Node> (*expand)(std::span<const Node> images, const Arguments&) = nullptr;
  /// The same for one whose arguments do not decide which others.
  std::function<std::optional<Node>(const Composition&)> compose = nullptr;
  /// For a function that stands for a fixed image.
  Image (*image)(const Arguments&) = nullptr;
  /// For a function whose arguments or results are places or lengths in the picture.
  Node (*on_lattice)(const LatticeCall&) = nullptr;
  /// Whether it also takes numbers under any other names.
  bool takes_any_name = false;
};

using Definitions = std::vector<Definition>;

const Definitions& table();

}  // namespace glconv::ops
