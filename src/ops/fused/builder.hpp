#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "core/program.hpp"

namespace glconv::fused {

using program::Code;
class Builder;

/// One value of each pixel, in a program that is being built.
class Term {
 public:
  Term(Builder& builder, int instruction) : builder_(&builder), instruction_(instruction) {}

  Builder& builder() const { return *builder_; }
  int instruction() const { return instruction_; }
  /// Nothing unless it is a constant.
  std::optional<double> known() const;

 private:
  Builder* builder_;
  int instruction_;
};

/// An input of an operation that is lowered.
struct Pixel {
  Format format;
  /// None for a table.
  std::vector<Term> channels = {};
  /// Which of the program's inputs a table is.
  int table = -1;
};

/// Writes a program. Constants are worked out in float64, and nothing is computed twice.
class Builder {
 public:
  explicit Builder(bool for_shaders = false) : for_shaders_(for_shaders) {}

  bool is_for_shaders() const { return for_shaders_; }

  /// That of the operation that is being lowered.
  PixelType arithmetic = PixelType::f32;

  Term add(const program::Instruction& instruction);
  Term constant(double value) { return add({.value = value}); }
  Term filter(program::Filter filter, Term source);
  Pixel image(Format format);
  Pixel table(Format format);
  Term fetch(const Pixel& table, int channel, Term column, Term row);
  void output(Format format, std::span<const Term> channels);
  const program::Instruction& operator[](int instruction) const { return program_.instructions[instruction]; }

  /// With only what the outputs need. `kept_inputs` gets the former place of each input that is left. The
  /// arithmetic is widened if a constant is beyond it.
  program::Program finish(PixelType least_arithmetic, std::vector<int>& kept_inputs) &&;

 private:
  bool for_shaders_;
  program::Program program_;
  std::map<std::tuple<Code, std::array<int, 3>, int, int, std::uint64_t>, int> known_;
};

/// A Term, or a number beside one.
struct TermOrNumber {
  TermOrNumber(Term given) : term(given) {}
  TermOrNumber(double given) : number(given) {}

  std::optional<Term> term;
  double number = 0;
};

/// At least one argument is a Term.
Term apply(Code code, std::initializer_list<TermOrNumber> arguments);

inline Term operator-(Term a) { return apply(Code::negate, {a}); }
inline Term operator+(TermOrNumber a, TermOrNumber b) { return apply(Code::add, {a, b}); }
inline Term operator-(TermOrNumber a, TermOrNumber b) { return apply(Code::subtract, {a, b}); }
inline Term operator*(TermOrNumber a, TermOrNumber b) { return apply(Code::multiply, {a, b}); }
inline Term operator/(TermOrNumber a, TermOrNumber b) { return apply(Code::divide, {a, b}); }
inline Term less(TermOrNumber a, TermOrNumber b) { return apply(Code::less, {a, b}); }
inline Term equal(TermOrNumber a, TermOrNumber b) { return apply(Code::equal, {a, b}); }
inline Term select(Term condition, TermOrNumber a, TermOrNumber b) {
  return apply(Code::select, {condition, a, b});
}

/// scale * value + offset, without the steps that do nothing.
Term scaled(Term value, double scale, double offset);

}  // namespace glconv::fused
