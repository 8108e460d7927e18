// From a formula's text to nodes. docs/formulas.md has the grammar, which is a stored format.
#include <algorithm>
#include <map>
#include <numbers>

#include "core/fail.hpp"
#include "core/kernels/lengths.hpp"
#include "core/kernels/measured.hpp"
#include "core/kernels/weights.hpp"
#include "core/numbers.hpp"
#include "glconv/kernel_files.hpp"
#include "glconv/kernels.hpp"
#include "graph/call.hpp"
#include "graph/names.hpp"
#include "graph/operators.hpp"
#include "graph/tokens.hpp"

namespace glconv {
namespace graph {
namespace {

using Kind = Token::Kind;

constexpr std::size_t most_bytes = std::size_t{64} << 20;
constexpr int deepest_nesting = 100;
constexpr int most_calls = 20000;
/// Of all the matrices that it keeps, so that a short text cannot fill the memory with copies of one.
constexpr std::int64_t most_weights = std::int64_t{1} << 27;

const std::map<std::string_view, double> constants = {{"pi", std::numbers::pi},
                                                      {"e", std::numbers::e},
                                                      {"inf", INFINITY},
                                                      {"nan", NAN},
                                                      {"true", 1},
                                                      {"True", 1},
                                                      {"false", 0},
                                                      {"False", 0}};
/// These stand for a call on `in`.
constexpr std::array<std::string_view, 4> measures = {"x", "y", "width", "height"};

std::optional<double> constant_in(const Argument& argument) {
  const auto* node = std::get_if<Node>(&argument.value());
  return node != nullptr && node->state().kind == NodeKind::constant ? std::optional(node->state().value)
                                                                     : std::nullopt;
}

class Parser {
 public:
  Parser(std::string_view text, std::string_view source, const FormulaFiles& files,
         const KernelLoader& load_kernel)
      : tokens_(text, source), files_(files), load_kernel_(load_kernel) {}

  Step parse() {
    std::vector<Item> last;
    for (skip_ends(); tokens_.peek().kind != Kind::end; skip_ends()) {
      if (!last.empty() && !assigned_)
        tokens_.refuse(last.front().start,
                       "this result is not used; only the last statement may lack a name");
      last = statement();
    }
    if (last.empty()) tokens_.refuse(tokens_.peek(), "the formula is empty");
    std::vector<Step::Output> outputs;
    for (const Item& item : last) {
      const auto* node = std::get_if<Node>(&item.value.value());
      if (node == nullptr) tokens_.refuse(item.start, "the result has to be an image");
      const bool is_named = last.size() > 1 && !item.name.empty() && item.name != "in";
      outputs.push_back({is_named           ? item.name
                         : last.size() == 1 ? "out"
                                            : fmt::format("out{}", outputs.size() + 1),
                         *node});
    }
    return at(last.front().start, [&] { return Step(std::move(outputs)); });
  }

 private:
  struct Item {
    Token start;
    Argument value;
    /// If it is nothing but a name.
    std::string name = {};
  };

  /// Gives what the task throws the token's place.
  template <class Task>
  std::invoke_result_t<Task> at(const Token& token, const Task& task) const {
    try {
      return task();
    } catch (const Error& error) {
      tokens_.refuse(token, error.what());
    }
  }

  void skip_ends() {
    while (tokens_.peek().kind == Kind::statement_end) tokens_.take();
  }

  bool accept(std::string_view word) {
    if (!tokens_.peek().is(word)) return false;
    tokens_.take();
    return true;
  }

  [[noreturn]] void refuse_next(std::string_view wanted) const {
    const Token& next = tokens_.peek();
    if (next.is("^")) tokens_.refuse(next, "write ** for a power");
    const std::string found = next.kind == Kind::end             ? "the formula ends"
                              : next.kind == Kind::statement_end ? "the statement ends"
                                                                 : "there is " + kernels::excerpt(next.text);
    tokens_.refuse(next, fmt::format("{} should come here, but {}", wanted, found));
  }

  void expect(std::string_view word) {
    if (!accept(word)) refuse_next(fmt::format("'{}'", word));
  }

  bool next_is_named() const { return tokens_.peek().kind == Kind::name && tokens_.second().is("="); }

  std::vector<Item> statement() {
    assigned_.reset();
    if (next_is_named()) {
      assigned_ = tokens_.take();
      at(*assigned_, [&] { check_name(assigned_->text); });
      tokens_.take();
    }
    std::vector<Item> items;
    do {
      const Token start = tokens_.peek();
      const Token after = tokens_.second();
      const bool is_bare = start.kind == Kind::name && (after.is(",") || after.kind >= Kind::statement_end);
      items.push_back({start, expression(), is_bare ? std::string(start.text) : ""});
    } while (!assigned_ && accept(","));
    if (tokens_.peek().kind < Kind::statement_end) refuse_next("an operator or the end of the statement");
    if (assigned_)
      variables_.insert_or_assign(assigned_->text, items.front().value = labelled(items.front().value));
    return items;
  }

  Argument labelled(const Argument& value) const {
    const auto* node = std::get_if<Node>(&value.value());
    if (node == nullptr || node->state().kind != NodeKind::call || !node->state().name.empty()) return value;
    return Node::State::changed(*node, [&](Node::State& state) { state.name = assigned_->text; });
  }

  /// All recursion passes through here.
  template <class Task>
  Argument nested(const Task& task) {
    if (++depth_ > deepest_nesting)
      tokens_.refuse(tokens_.peek(), fmt::format("it is nested over {} deep", deepest_nesting));
    Argument value = task();
    --depth_;
    return value;
  }

  Argument expression() {
    return nested([&] {
      Argument value = binary(Binding::any_of);
      const Token word = tokens_.peek();
      if (!accept("if")) return value;
      const Argument condition = binary(Binding::any_of);
      expect("else");
      return make(word, "where", {condition, value, expression()});
    });
  }

  Argument binary(Binding binding) {
    const Token start = tokens_.peek();
    if (binding == Binding::negation && accept("not"))
      return make(start, "logical_not", {nested([&] { return binary(binding); })});
    if (binding == Binding::sign) return with_sign();
    const auto tighter = static_cast<Binding>(static_cast<int>(binding) + 1);
    Argument left = binary(tighter);
    std::optional<Argument> compared;
    while (const Operator* found = operator_for(tokens_.peek().text, binding)) {
      const Token symbol = tokens_.take();
      if (binding == Binding::comparison && compared && bare_logic_ == depth_)
        tokens_.refuse(
            symbol, "& and | bind tighter than comparisons; write (a < b) & (c < d), or use `and` and `or`");
      if (binding == Binding::comparison) bare_logic_ = -1;
      const Argument right = binary(tighter);
      if (binding == Binding::either || binding == Binding::both) bare_logic_ = depth_;
      // a < b < c is a < b and b < c.
      const Argument result = make(symbol, found->function, {compared.value_or(left), right});
      if (compared) {
        left = make(symbol, "logical_and", {left, result});
      } else {
        left = result;
      }
      if (binding == Binding::comparison) compared = right;
    }
    return left;
  }

  Argument with_sign() {
    const Token start = tokens_.peek();
    const auto operand = [&] { return nested([&] { return with_sign(); }); };
    if (accept("+")) return operand();
    if (accept("-")) return make(start, "negative", {operand()});
    if (accept("~")) return make(start, "logical_not", {operand()});
    Argument value = primary();
    for (Token bracket = tokens_.peek(); accept("["); bracket = tokens_.peek()) {
      value = make(bracket, "channel", {value, expression()});
      expect("]");
    }
    const Token symbol = tokens_.peek();
    if (!accept("**")) return value;
    return make(symbol, "pow", {value, operand()});
  }

  Argument primary() {
    const Token next = tokens_.peek();
    if (accept("(")) {
      Argument value = expression();
      expect(")");
      return value;
    }
    if (next.kind >= Kind::symbol || (is_reserved(next.text) && !next.is("in"))) refuse_next("a value");
    const Token token = tokens_.take();
    switch (token.kind) {
      case Kind::text: return without_quotes(token.text);
      case Kind::size: return std::string(token.text);
      case Kind::matrix: return at(token, [&] { return matrix(token.text); });
      case Kind::name: return tokens_.peek().is("(") ? function(token) : named(token);
      default: break;
    }
    const std::optional<double> number = parse_number<double>(token.text);
    if (!number && kernels::length_in(token.text)) return std::string(token.text);
    if (!number) tokens_.refuse(token, kernels::excerpt(token.text) + " is no number");
    return *number;
  }

  static Kernel matrix(std::string_view text) {
    std::string bare;
    for (const std::string_view line : split_fields(text, "\r\n"))
      bare.append(line.substr(0, line.find('#'))) += '\n';
    return parse_kernel(bare);
  }

  Argument named(const Token& token) {
    if (const auto found = variables_.find(token.text); found != variables_.end())
      return counted(token, found->second);
    if (token.is("in")) return input_;
    if (const auto found = constants.find(token.text); found != constants.end()) return found->second;
    if (std::ranges::count(measures, token.text) > 0) return make(token, token.text, {input_});
    std::vector<std::string_view> names = {"in"};
    for (const auto& [name, value] : variables_) names.push_back(name);
    const bool is_function =
        std::ranges::any_of(ops::table(), [&](const auto& row) { return row.info.name == token.text; });
    tokens_.refuse(token, is_function ? fmt::format("{0} is a function; call it, as in {0}(in)", token.text)
                                      : fmt::format("nothing is called {}{}", kernels::excerpt(token.text),
                                                    suggestion(token.text, names)));
  }

  const Argument& counted(const Token& token, const Argument& value) {
    at(token, [&] {
      if (const auto* matrix = std::get_if<Kernel>(&value.value())) count(*matrix);
      if (const auto* text = std::get_if<std::string>(&value.value())) count(std::ssize(*text));
    });
    return value;
  }

  void count(const Kernel& kernel) {
    count(kernel.is_pair() ? kernel.width() + kernel.height() + kernel.depth() : kernel.size().volume());
  }
  void count(std::int64_t values) {
    weights_ += values;
    if (weights_ > most_weights) fail("its kernels and texts hold over {} values in all", most_weights);
  }

  /// A bare name is a word where the parameter takes one, unless it is a variable's.
  Argument argument(std::string_view function, std::size_t place, std::string_view name) {
    const Token next = tokens_.peek();
    const Token after = tokens_.second();
    if (next.kind != Kind::name || !(after.is(",") || after.is(")"))) return expression();
    const auto variable = variables_.find(next.text);
    const auto* node = variable != variables_.end() ? std::get_if<Node>(&variable->second.value()) : nullptr;
    const bool is_image = next.is("in") || (node != nullptr && node->state().extent != Extent::number);
    if ((variable != variables_.end() && !(is_image && !name.empty())) || constants.contains(next.text) ||
        next.is("in"))
      return expression();
    for (const ops::Definition& row : ops::table()) {
      for (std::size_t i = 0; row.info.name == function && i < row.info.parameters.size(); ++i) {
        const ParameterInfo& parameter = row.info.parameters[i];
        const bool takes_word = parameter.kind == ops::Kind::word || parameter.kind == ops::Kind::kernel;
        const bool is_ambiguous = name.empty() && (function == "min" || function == "max");
        if (takes_word && !is_ambiguous && (name.empty() ? i == place : parameter.name == name))
          return std::string(tokens_.take().text);
      }
    }
    return expression();
  }

  Argument function(const Token& name) {
    std::vector<Argument> positional;
    NamedArguments by_name;
    for (expect("("); !accept(")");) {
      if (next_is_named()) {
        const std::string key(tokens_.take().text);
        tokens_.take();
        // As the signatures show it.
        const bool is_left_out = tokens_.peek().is("none") && !variables_.contains("none");
        is_left_out ? void(tokens_.take()) : void(by_name.emplace_back(key, argument(name.text, 0, key)));
      } else {
        if (!by_name.empty()) tokens_.refuse(tokens_.peek(), "after an argument with a name, all need one");
        positional.push_back(argument(name.text, positional.size(), {}));
      }
      if (!accept(",") && !tokens_.peek().is(")")) refuse_next("',' or ')'");
    }
    if (name.is("input") || name.is("parameter") || name.is("outer") || name.is("image"))
      return counted(name, at(name, [&] { return special(name.text, positional, by_name); }));
    return make(name, name.text, std::move(positional), std::move(by_name));
  }

  /// What only formulas have. An input or a parameter takes the name that it is assigned to.
  Argument special(std::string_view function, const std::vector<Argument>& positional,
                   const NamedArguments& by_name) const {
    const auto part = [&]<class Type>(std::size_t place) {
      return place < positional.size() ? std::get_if<Type>(&positional[place].value()) : nullptr;
    };
    const auto* text = part.operator()<std::string>(0);
    if (function == "outer") {
      std::vector<std::vector<double>> factors;
      for (std::size_t i = 0; i < positional.size(); ++i) {
        const auto* one = part.operator()<Kernel>(i);
        if (one != nullptr && one->size().volume() == std::max(one->width(), one->height()))
          factors.push_back(one->weights());
      }
      if (factors.size() != positional.size() || factors.size() < 2 || factors.size() > 3 || !by_name.empty())
        fail("outer takes two vectors, as in outer([1 2 1], [1 0 -1]), and a third to run across planes");
      factors.resize(3, std::vector(1, 1.0));
      return Kernel::separable(factors[0], factors[1], factors[2]);
    }
    if (function == "image") {
      if (text == nullptr || positional.size() != 1 || !by_name.empty())
        fail("image takes a file, as in image(\"flat.fits\")");
      if (!files_.image)
        fail("this formula cannot read files; write input() and give the image with each call");
      return Node(SideImage(files_.image(*text)));
    }
    if (text == nullptr && !assigned_)
      fail("{0} needs a name, as in a = {0}({1})", function, function == "input" ? "" : "1");
    const std::string name = text != nullptr ? *text : std::string(assigned_->text);
    const std::span rest = std::span(positional).subspan(text != nullptr ? 1 : 0);
    if (function == "input") {
      if (!rest.empty() || !by_name.empty()) fail("input takes nothing, or its name in quotes");
      return Node::input(name);
    }
    std::array<std::optional<double>, 3> values = {std::nullopt, -INFINITY, INFINITY};
    constexpr std::array<std::string_view, 3> keys = {"value", "low", "high"};
    bool fits = rest.size() <= values.size();
    for (std::size_t i = 0; fits && i < rest.size(); ++i) values[i] = constant_in(rest[i]);
    for (const auto& [key, value] : by_name) {
      const auto place = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
      fits = fits && place < keys.size() && place >= rest.size();
      if (fits) values[place] = constant_in(value);
    }
    if (!fits || !values[0] || !values[1] || !values[2])
      fail("parameter takes plain numbers, as in parameter(1, low=0, high=10)");
    return Node::parameter(name, *values[0], *values[1], *values[2]);
  }

  /// Puts what a file holds in place of its name.
  void load(const ParameterInfo& parameter, Argument& argument) const {
    const auto* text = std::get_if<std::string>(&argument.value());
    if (text == nullptr) return;
    const bool is_kernel_file = parameter.kind == ops::Kind::kernel &&
                                kernels::find_generator(*text) == nullptr &&
                                !kernels::is_literal(kernels::split_measured(*text).weights);
    if (is_kernel_file && load_kernel_)
      argument = load_kernel_(*text, parameter.name == "psf" ? KernelUse::psf : KernelUse::filter);
    if (parameter.kind != ops::Kind::shader || has_any(*text, "{")) return;
    if (!files_.shader) fail("this formula cannot read files; give the shader's text between triple quotes");
    argument = files_.shader(*text);
  }

  /// A matrix may be scaled by a constant.
  static std::optional<Kernel> scaled_matrix(std::string_view function,
                                             const std::vector<Argument>& positional) {
    if (function != "negative" && function != "multiply" && function != "divide") return std::nullopt;
    if (positional.size() != (function == "negative" ? 1 : 2)) return std::nullopt;
    const auto* first = std::get_if<Kernel>(&positional.front().value());
    const auto* second = std::get_if<Kernel>(&positional.back().value());
    if (function == "negative")
      return first != nullptr ? std::optional(kernels::scaled(*first, -1)) : std::nullopt;
    if (const auto by = constant_in(positional[1]); by && first != nullptr)
      return function == "divide" ? kernels::scaled(*first, 1, *by) : kernels::scaled(*first, *by);
    if (const auto by = constant_in(positional[0]); by && second != nullptr && function == "multiply")
      return kernels::scaled(*second, *by);
    return std::nullopt;
  }

  Argument make(const Token& token, std::string_view function, std::vector<Argument> positional,
                NamedArguments by_name = {}) {
    if (++calls_ > most_calls)
      tokens_.refuse(token, fmt::format("the formula has over {} operations", most_calls));
    return at(token, [&]() -> Argument {
      if (std::optional<Kernel> matrix = scaled_matrix(function, positional)) return std::move(*matrix);
      const ops::Definition& definition = definition_for(function, positional);
      const std::vector<const ParameterInfo*> places = parameters_for(definition, positional);
      for (std::size_t i = 0; i < positional.size(); ++i) load(*places[i], positional[i]);
      for (auto& [name, argument] : by_name) {
        const auto parameter = std::ranges::find(definition.info.parameters, name, &ParameterInfo::name);
        if (parameter != definition.info.parameters.end()) load(*parameter, argument);
      }
      const Node node = call(function, positional, by_name);
      if (node.state().kind != NodeKind::call || !node.state().place.empty()) return node;
      if (const std::optional<LinearStep> linear = node.state().operation->linear()) count(linear->taps);
      return Node::State::changed(node, [&](Node::State& state) { state.place = tokens_.place_of(token); });
    });
  }

  Tokens tokens_;
  const FormulaFiles& files_;
  const KernelLoader& load_kernel_;
  Node input_ = Node::input();
  std::map<std::string_view, Argument> variables_;
  /// The name before the present statement's `=`.
  std::optional<Token> assigned_;
  int depth_ = 0;
  /// The depth of the last & or | since a comparison.
  int bare_logic_ = -1;
  int calls_ = 0;
  std::int64_t weights_ = 0;
};

}  // namespace
}  // namespace graph

Step parse_formula(std::string_view text, std::string_view source, const FormulaFiles& files,
                   const KernelLoader& load) {
  if (text.size() > graph::most_bytes)
    fail<InvalidArgument>("{} is longer than the limit of 64 MiB for a formula", source);
  return graph::Parser(text, source, files, load).parse();
}

Step Step::parse(std::string_view text, std::string_view source, const FormulaFiles& files) {
  KernelLoader load;
  if (files.kernel) load = [&](const std::string& path, KernelUse) { return files.kernel(path); };
  return parse_formula(text, source, files, load);
}

Step::Step(std::vector<Output> outputs) : outputs_(std::move(outputs)) {
  if (outputs_.empty()) fail<InvalidArgument>("a step needs an output");
  for (const Output& output : outputs_) {
    graph::check_name(output.name);
    if (output.node.state().extent == graph::Extent::number)
      fail<InvalidArgument>("the result has to be an image, not a plain number");
    if (std::ranges::count(outputs_, output.name, &Output::name) > 1)
      fail<InvalidArgument>("two outputs are called {}", output.name);
  }
}

}  // namespace glconv
