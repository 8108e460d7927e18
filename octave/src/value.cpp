#include "value.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/values.hpp"

namespace glconv::octave {
namespace {

struct Class {
  mxClassID id;
  PixelType type;
  const char* name;
};

constexpr std::array classes = {
    Class{mxUINT8_CLASS, PixelType::u8, "uint8"},    Class{mxUINT16_CLASS, PixelType::u16, "uint16"},
    Class{mxINT16_CLASS, PixelType::i16, "int16"},   Class{mxINT32_CLASS, PixelType::i32, "int32"},
    Class{mxSINGLE_CLASS, PixelType::f32, "single"}, Class{mxDOUBLE_CLASS, PixelType::f64, "double"},
    Class{mxLOGICAL_CLASS, PixelType::u8, "logical"}};

bool begins(std::string_view whole, std::string_view start) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return !start.empty() && std::ranges::equal(whole.substr(0, start.size()), start, {}, lower, lower);
}

}  // namespace

Lengths Value::lengths(int least_rank) const {
  const mwSize* first = mxGetDimensions(array_);
  Lengths all(first, first + rank());
  all.resize(std::max(rank(), least_rank), 1);
  return all;
}

std::string Value::text(std::string_view what) const {
  if (is_string()) return converted("char").text(what);
  if (!mxIsChar(array_) || mxGetM(array_) > 1) fail<InvalidArgument>("{} has to be one row of text", what);
  char* characters = mxArrayToString(array_);
  std::string copy = characters != nullptr ? characters : "";
  mxFree(characters);
  return copy;
}

std::string_view Value::choice(std::string_view what, std::initializer_list<std::string_view> choices) const {
  const std::string given = text(what);
  const auto fits = [&](std::string_view one) { return begins(one, given); };
  if (std::ranges::count_if(choices, fits) != 1)
    fail<InvalidArgument>("{} is one of '{}', not '{}'", what, fmt::join(choices, "', '"), given);
  return *std::ranges::find_if(choices, fits);
}

const Value& Value::numeric(std::string_view what) const {
  if (!mxIsNumeric(array_) && !mxIsLogical(array_))
    fail<InvalidArgument>("{} has to be numeric or logical, not {}", what, class_name());
  if (is_complex() && !is_float())
    fail<InvalidArgument>("{} is complex, and so has to be single or double", what);
  if (mxIsSparse(array_)) fail<InvalidArgument>("{} is sparse; pass it through full()", what);
  return *this;
}

const Value& Value::real(std::string_view what) const {
  if (numeric(what).is_complex()) fail<InvalidArgument>("{} has to be real", what);
  return *this;
}

double Value::number(std::string_view what) const {
  if (real(what).count() != 1) fail<InvalidArgument>("{} has to be one number", what);
  return mxGetScalar(array_);
}

std::vector<double> Value::doubles() const {
  const Value own = readable();
  const PixelType type = own.type();
  const auto* bytes = static_cast<const std::byte*>(mxGetData(own.array()));
  std::vector<double> values(count() * (own.is_complex() ? 2 : 1));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = load_value(bytes + i * size_of(type), type);
  return values;
}

Lengths Value::whole_numbers(std::string_view what) const {
  Lengths all;
  for (const double value : numbers(what)) {
    if (!(value >= 1 && value <= INT32_MAX) || value != std::rint(value))
      fail<InvalidArgument>("{} takes positive whole numbers, not {}", what, value);
    all.push_back(static_cast<std::ptrdiff_t>(value));
  }
  return all;
}

Kernel Value::kernel(std::string_view what) const {
  const std::vector<double> columns = numbers(what);
  if (rank() > 3 || columns.empty()) fail<InvalidArgument>("{} has to be a matrix, or a stack of them", what);
  const Lengths sides = lengths(3);
  const Size size{static_cast<int>(sides[1]), static_cast<int>(sides[0]), static_cast<int>(sides[2])};
  std::vector<double> rows(columns.size());
  for (std::ptrdiff_t i = 0; i < std::ssize(rows); ++i)
    rows[i] = columns[i - i % size.area() + i % size.width * size.height + i / size.width % size.height];
  return {size, std::move(rows)};
}

Value Value::converted(const std::string& name) const { return call_function(name.c_str(), {*this}).front(); }

Value Value::readable() const {
  if (std::ranges::count(classes, class_id(), &Class::id) > 0) return *this;
  return converted(class_id() == mxINT8_CLASS ? "int16" : "double");
}

PixelType Value::type() const { return std::ranges::find(classes, class_id(), &Class::id)->type; }

arrays::ArrayView Value::view(const Lengths& lengths) const {
  arrays::ArrayView all{static_cast<std::byte*>(mxGetData(array_)), type(), {}};
  all.axes.reserve(lengths.size() + 1);
  auto stride = static_cast<std::ptrdiff_t>(size_of(all.type));
  const auto add = [&](std::ptrdiff_t length) {
    all.axes.insert(all.axes.begin(), {length, std::exchange(stride, stride * length)});
  };
  if (is_complex()) add(2);
  std::ranges::for_each(lengths, add);
  return all;
}

Values call_function(const char* name, const Values& arguments, int results) {
  std::vector<mxArray*> given(arguments.size());
  std::ranges::transform(arguments, given.begin(), &Value::array);
  std::vector<mxArray*> made(results + 1);
  mexCallMATLAB(results, made.data(), static_cast<int>(given.size()), given.data(), name);
  return Values(made.begin(), made.end() - 1);
}

Value new_array(const Lengths& lengths, PixelType type, bool is_complex) {
  // Octave copies an array of the MEX API's making on its return, which takes longer than a short filter.
  constexpr double fewest_worth_a_call = 4096;
  const Class& own = *std::ranges::find(classes, type, &Class::type);
  const std::vector<double> sides(lengths.begin(), lengths.end());
  double count = 1;
  for (const double side : sides) count *= side;
  const auto zeros = [&] { return call_function("zeros", {row(sides), text(own.name)}).front(); };
  // Octave 7 gives a complex one too little memory.
  if (is_complex) return call_function("complex", {zeros()}).front();
  if (count >= fewest_worth_a_call) return zeros();
  const std::vector<mwSize> sizes(lengths.begin(), lengths.end());
  return Value(mxCreateNumericArray(static_cast<mwSize>(sizes.size()), sizes.data(), own.id, mxREAL));
}

Value text(std::string_view content) { return Value(mxCreateString(std::string(content).c_str())); }

Value number(double value) { return Value(mxCreateDoubleScalar(value)); }

Value row(std::span<const double> values) {
  mxArray* array = mxCreateDoubleMatrix(1, static_cast<mwSize>(values.size()), mxREAL);
  std::ranges::copy(values, static_cast<double*>(mxGetData(array)));
  return Value(array);
}

Value texts(std::span<const std::string> contents) {
  mxArray* cells = mxCreateCellMatrix(1, static_cast<mwSize>(contents.size()));
  for (int i = 0; i < std::ssize(contents); ++i) mxSetCell(cells, i, text(contents[i]).array());
  return Value(cells);
}

Value structs(const Fields& blank, std::span<const Fields> all) {
  std::vector<const char*> names;
  for (const auto& [name, value] : blank) names.push_back(name.c_str());
  mxArray* array =
      mxCreateStructMatrix(static_cast<mwSize>(all.size()), 1, static_cast<int>(names.size()), names.data());
  for (int i = 0; i < std::ssize(all); ++i) {
    for (int field = 0; field < std::ssize(names); ++field)
      mxSetFieldByNumber(array, i, field, all[i][field].second.array());
  }
  return Value(array);
}

std::vector<std::pair<Value, Value>> pairs_in(Arguments arguments) {
  std::vector<std::pair<Value, Value>> pairs;
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    const std::string name = arguments[i].text("the name in a pair of a name and a value");
    if (i + 1 == arguments.size()) fail<InvalidArgument>("'{}' lacks its value", name);
    pairs.emplace_back(arguments[i], arguments[i + 1]);
  }
  return pairs;
}

}  // namespace glconv::octave
