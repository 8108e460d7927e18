#include "ops/conv/gl/fft_code.hpp"

#include "core/accuracy.hpp"
#include "ops/conv/error_budget.hpp"
#include "ops/conv/gl/fft_tables.hpp"

namespace glconv::conv {
namespace {

using Names = std::vector<std::string>;

Names every(const Names& names, int step, int first) {
  Names chosen;
  for (std::size_t i = first; i < names.size(); i += step) chosen.push_back(names[i]);
  return chosen;
}

/// Writes split-radix transforms as straight code, with their twiddle factors as literals.
class TransformWriter {
 public:
  TransformWriter(shader::Code& code, PixelType type) : code_(code), type_(type) {}

  /// A function that transforms each of `groups` interleaved sets of the points, in place.
  void write(std::string_view name, int points, int groups) {
    Names all;
    for (int j = 0; j < points; ++j) all.push_back(fmt::format("v[{}]", j));
    code_.open(fmt::format("void {}()", name));
    for (int group = 0; group < groups; ++group) {
      const Names inputs = every(all, groups, group);
      const Names results = transform(inputs);
      for (std::size_t i = 0; i < inputs.size(); ++i) code_.line("{} = {};", inputs[i], results[i]);
    }
    code_.close();
  }

 private:
  std::string let(const std::string& expression) {
    code_.line("Wide2 t{} = {};", count_, expression);
    return fmt::format("t{}", count_++);
  }
  std::string sum(const std::string& a, const std::string& b) { return let(a + " + " + b); }
  std::string difference(const std::string& a, const std::string& b) { return let(a + " - " + b); }

  std::string turned(const std::string& value, int steps, int of) {
    if (steps == 0) return value;
    const std::complex<double> root = unit_root(static_cast<double>(steps) / of);
    return let(fmt::format("times({}, Wide2({}, {}))", value, shader::literal(root.real(), type_),
                           shader::literal(root.imag(), type_)));
  }

  Names transform(const Names& inputs) {
    const int count = static_cast<int>(inputs.size());
    if (count == 1) return inputs;
    if (count == 2) return {sum(inputs[0], inputs[1]), difference(inputs[0], inputs[1])};
    const Names even = transform(every(inputs, 2, 0));
    const Names ones = transform(every(inputs, 4, 1));
    const Names threes = transform(every(inputs, 4, 3));
    const int quarter = count / 4;
    Names results(count);
    for (int k = 0; k < quarter; ++k) {
      const std::string a = turned(ones[k], k, count);
      const std::string b = turned(threes[k], 3 * k, count);
      const std::string both = sum(a, b);
      const std::string apart = let(fmt::format("times_minus_i({} - {})", a, b));
      results[k] = sum(even[k], both);
      results[k + quarter] = sum(even[k + quarter], apart);
      results[k + 2 * quarter] = difference(even[k], both);
      results[k + 3 * quarter] = difference(even[k + quarter], apart);
    }
    return results;
  }

  shader::Code& code_;
  PixelType type_;
  int count_ = 0;
};

void append_layout(shader::Code& code, const FftLayout& layout) {
  const FftShape shape = layout.shape;
  code.define("Wide", shader::vector_type(shape.type, 1));
  code.define("Wide2", shader::vector_type(shape.type, 2));
  code.define("Wide4", shader::vector_type(shape.type, 4));
  code.define_flag("WIDE_IS_DOUBLE", shape.type == PixelType::f64);
  code.define("SMALLEST_NORMAL", shader::literal(accuracy_rule(shape.type).smallest_normal, shape.type));
  code.define("ROUNDABLE_ERROR", shader::literal(roundable_error, shape.type));
  code.define("MOST_WITNESSES", fft_most_witnesses);
  code.define("TABLES_BINDING", fft_tables_binding);
  code.define("PLANES_BINDING", fft_planes_binding);
  code.define("RECORDS_BINDING", fft_records_binding);
  code.define("SIDE", shape.side);
  code.define("LINES", shape.lines());
  code.define("GROUPS", shape.groups());
  code.define_flag("PROVES", layout.proves);
  code.define_flag("STAGED", layout.staged);
  code.define("LIST_LENGTH", layout.list_length());
  code.define("NOTES", layout.notes());
  code.append(shader::embedded("conv/fft_tables.glsl"));
}

void append_transforms(shader::Code& code, FftShape shape) {
  code.define("POINTS", shape.points());
  code.define("SLOTS", shape.slots());
  code.define("SHARED_VALUES", shape.shared_values());
  code.define("PITCH", shape.pitch());
  code.define("STRIDE", shape.in_one_workgroup() ? shape.pitch() : shape.slots());
  std::string each_point;
  for (int j = 0; j < shape.points(); ++j) each_point += fmt::format(" DO({})", j);
  code.define("EACH_POINT(DO)", each_point);

  shader::Code transforms;
  TransformWriter writer(transforms, shape.type);
  writer.write("transform_points", shape.points(), 1);
  if (shape.slots() > 1) writer.write("transform_groups", shape.points(), shape.points() / shape.slots());
  code.append(shader::embedded("conv/fft_points.glsl", {{"transforms", transforms.text()}}));
  if (shape.slots() > 1) code.append(shader::embedded("conv/fft_line.glsl"));
}

}  // namespace

FftLayout::FftLayout(const Spec& spec, FftShape tile)
    : shape(tile),
      is_deep(spec.taps.depth() > 1),
      proves(is_deep || needs_proof(spec)),
      staged(spec.lanes() > 1 || has_verdict_pass()) {}

shader::Source fft_source(FftPass pass, const FftLayout& layout, const LoadStore& load_store,
                          const gl::Capabilities& caps) {
  constexpr std::array<std::string_view, 9> mains = {
      "tile",   "rows_forward",    "columns",      "rows_back", "verdict",
      "finish", "columns_forward", "columns_back", "pile"};
  const bool meets_images = conv::meets_images(pass);
  const bool transforms = pass != FftPass::verdict && pass != FftPass::finish && pass != FftPass::pile;
  shader::Code code =
      meets_images ? load_store.glsl() : shader::preamble(shader::Stage::compute, PixelType::f32);
  const auto include_if = [&](bool wanted, std::string_view name) {
    if (wanted) code.append(shader::embedded(fmt::format("conv/fft_{}.glsl", name)));
  };
  code.define("INVOCATIONS", pass == FftPass::finish ? fft_finish_invocations : layout.shape.invocations());
  append_layout(code, layout);
  code.define_flag("HIDES_INDICES", !caps.software());
  code.append(shader::unknown_zero(!caps.software()));
  if (transforms) append_transforms(code, layout.shape);
  if (pass == FftPass::pile) {
    code.define("PILE_RUNS", fft_pile_tile.width / 8);
    code.define("PILE_POINTS", fft_pile_tile.height);
  }
  const bool proves = meets_images && layout.proves;
  include_if(layout.is_deep, "planes");
  include_if(meets_images, "tiles");
  include_if(proves && pass != FftPass::finish, "levels");
  include_if(proves && (pass == FftPass::finish || !layout.staged), "proof");
  include_if(proves && transforms, "outliers");
  include_if(meets_images && transforms, "rows");
  code.append(shader::embedded(fmt::format("conv/fft_{}.comp", mains[static_cast<std::size_t>(pass)])));
  return {shader::Stage::compute, code.text()};
}

}  // namespace glconv::conv
