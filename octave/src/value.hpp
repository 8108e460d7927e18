#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <mex.h>

#include "arrays/array_view.hpp"
#include "core/fail.hpp"
#include "glconv/kernel.hpp"

namespace glconv::octave {

/// As size() gives them: the rows first.
using Lengths = std::vector<std::ptrdiff_t>;

/// An array of the interpreter's, which frees it after the call. `what` names it in errors.
class Value {
 public:
  explicit Value(const mxArray* array) : array_(array) {}

  mxArray* array() const { return const_cast<mxArray*>(array_); }
  mxClassID class_id() const { return mxGetClassID(array_); }
  std::string class_name() const { return mxGetClassName(array_); }
  bool is_text() const { return mxIsChar(array_) || is_string(); }
  bool is_complex() const { return mxIsComplex(array_); }
  bool is_float() const { return class_id() == mxDOUBLE_CLASS || class_id() == mxSINGLE_CLASS; }
  std::size_t count() const { return mxGetNumberOfElements(array_); }
  int rank() const { return static_cast<int>(mxGetNumberOfDimensions(array_)); }
  /// Padded with ones to at least so many.
  Lengths lengths(int least_rank = 2) const;

  std::string text(std::string_view what) const;
  /// The one choice that it is, or begins, in any case.
  std::string_view choice(std::string_view what, std::initializer_list<std::string_view> choices) const;
  /// Itself, if it is a full array of numbers or truth values.
  const Value& numeric(std::string_view what) const;
  const Value& real(std::string_view what) const;
  double number(std::string_view what) const;
  std::vector<double> numbers(std::string_view what) const { return real(what).doubles(); }
  /// Of a numeric one. A complex number is two.
  std::vector<double> doubles() const;
  /// Positive ones.
  Lengths whole_numbers(std::string_view what) const;
  /// As it is written: its rows are the kernel's.
  Kernel kernel(std::string_view what) const;

  /// Itself, or a copy in a class that glconv has and that holds its values.
  Value readable() const;
  Value as(const std::string& name) const { return class_name() == name ? *this : converted(name); }
  /// Of a readable one.
  PixelType type() const;
  /// Its axes in reverse, so that the closest is the last. The parts of complex numbers are one more.
  arrays::ArrayView view(const Lengths& lengths) const;

 private:
  bool is_string() const { return mxIsClass(array_, "string"); }
  Value converted(const std::string& name) const;

  const mxArray* array_;
};

using Values = std::vector<Value>;
using Arguments = std::span<const Value>;

/// The interpreter's own function of that name.
Values call_function(const char* name, const Values& arguments, int results = 1);

/// Filled with zeros.
Value new_array(const Lengths& lengths, PixelType type, bool is_complex = false);
Value text(std::string_view content);
Value number(double value);
Value row(std::span<const double> values);
Value texts(std::span<const std::string> contents);
using Fields = std::vector<std::pair<std::string, Value>>;
/// A column of structs, whose fields are those of `blank`.
Value structs(const Fields& blank, std::span<const Fields> all);
inline Value record(const Fields& fields) { return structs(fields, {&fields, 1}); }

/// The pairs of a name and a value that end an argument list.
std::vector<std::pair<Value, Value>> pairs_in(Arguments arguments);

}  // namespace glconv::octave
