#include "ops/conv/gl/variants.hpp"

#include <algorithm>

#include "ops/conv/gl/fft_variants.hpp"
#include "ops/conv/gl/schedule_solver.hpp"

namespace glconv::conv {
namespace {

/// Which kernels a variant is for.
enum class Needs : std::uint8_t { nothing, one_column, rank_one, low_rank };

struct Row {
  std::string name;
  Needs needs;
  MethodPtr method;
  /// If set, `method` runs along the rows and this down the columns.
  MethodPtr down = nullptr;
};

std::string named(std::string_view family, Size size) {
  return fmt::format("compute/{}:{}", family, to_string(size));
}

void add_fragment_rows(std::vector<Row>& rows) {
  for (const auto& [name, method] : {std::pair{"constant", fragment_constant()},
                                     {"uniform", fragment_uniform()},
                                     {"unrolled", fragment_unrolled()},
                                     {"texture", fragment_texture()}}) {
    rows.push_back({fmt::format("fragment/{}", name), Needs::nothing, method});
    rows.push_back({fmt::format("fragment/{}-separable", name), Needs::rank_one, method, method});
  }
}

void add_dense_rows(std::vector<Row>& rows) {
  for (const Size block : {Size{4, 1}, {4, 2}, {4, 4}, {4, 8}}) {
    rows.push_back({named("direct", block), Needs::nothing, unrolled(block, Form::dense)});
  }
  for (const Size block : {Size{4, 32}, {8, 64}, {16, 64}}) {
    rows.push_back({named("strip", block), Needs::nothing, strip(block, Form::dense)});
  }
  for (const Size block : {Size{4, 1}, {8, 1}, {16, 1}}) {
    rows.push_back({named("rows", block), Needs::nothing, sliding_rows(block)});
  }
  for (const Size block : {Size{4, 1}, {4, 4}, {4, 16}}) {
    rows.push_back({named("column", block), Needs::one_column, sliding_column(block)});
  }
  for (const auto& [tile, run] : {std::pair{Size{64, 32}, 16}, {{32, 32}, 8}, {{16, 16}, 4}}) {
    rows.push_back({named("tile", tile), Needs::nothing, shared_tile(tile, run)});
  }
}

/// The separable variants, which sum several terms as well as one.
void add_term_rows(std::vector<Row>& rows, const std::string& family, Needs needs) {
  for (const Size block : {Size{4, 4}, {4, 16}}) {
    rows.push_back({named(family + "-direct", block), needs, unrolled(block, Form::terms)});
  }
  for (const Size block : {Size{4, 16}, {4, 64}, {8, 128}, {16, 64}}) {
    rows.push_back({named(family + "-strip", block), needs, strip(block, Form::terms)});
  }
  for (const auto& [tile, height] :
       {std::pair{Size{64, 64}, 4}, {{32, 64}, 8}, {{32, 16}, 2}, {{32, 32}, 1}}) {
    rows.push_back({named(family + "-tile", tile), needs, shared_separable(tile, height)});
  }
  for (const auto& [along, down] : {std::pair{Size{4, 1}, Size{4, 1}},
                                    {{4, 2}, {4, 4}},
                                    {{8, 1}, {4, 8}},
                                    {{16, 1}, {4, 16}},
                                    {{32, 1}, {4, 32}}}) {
    rows.push_back({named(family + "-passes", along) + "+" + to_string(down), needs, sliding_rows(along),
                    sliding_column(down)});
  }
}

const std::vector<Row>& table() {
  static const std::vector<Row> all = [] {
    std::vector<Row> rows;
    add_fragment_rows(rows);
    add_dense_rows(rows);
    add_term_rows(rows, "separable", Needs::rank_one);
    add_term_rows(rows, "low-rank", Needs::low_rank);
    return rows;
  }();
  return all;
}

/// Empty if the kernel suits.
std::string_view objection(Needs needs, const Spec& spec) {
  switch (needs) {
    case Needs::one_column: return spec.taps.width() == 1 ? "" : "the kernel has more than one column";
    case Needs::rank_one: return spec.terms.size() == 1 ? "" : "the kernel is not separable";
    case Needs::low_rank: return spec.terms.size() > 1 ? "" : "the kernel is no sum of a few outer products";
    default: return "";
  }
}

}  // namespace

bool has_schedule(std::string_view variant) { return std::ranges::count(table(), variant, &Row::name) > 0; }

Schedule schedule_of(std::string_view variant, const Spec& spec, const gl::Capabilities& caps) {
  const Row& row = *std::ranges::find(table(), variant, &Row::name);
  return row.down ? term_by_term(spec, row.method, row.down, caps) : whole_kernel(spec, row.method, caps);
}

std::vector<tuner::Variant> variants_on_volumes(gl::Context& context, const SpecPtr& spec, Size input_size,
                                                std::initializer_list<std::string_view> families) {
  std::vector<tuner::Variant> variants;
  for (const std::string_view family : families) {
    const std::string start = fmt::format("compute/{}:", family);
    for (const Row& row : table()) {
      if (!row.name.starts_with(start)) continue;
      variants.push_back(schedule_variant(row.name, context, spec, input_size,
                                          on_volumes(schedule_of(row.name, *spec, context.caps()))));
    }
  }
  return variants;
}

std::vector<tuner::Variant> shader_variants(gl::Context& context, const SpecPtr& spec, Size input_size) {
  if (spec->input.channels > tuner::most_shader_channels) return tuner::too_many_channels();
  std::vector<tuner::Variant> variants;
  for (const Row& row : table()) {
    if (const auto reason = objection(row.needs, *spec); !reason.empty()) {
      variants.push_back(tuner::unsupported(row.name, row.method->storage(), std::string(reason)));
      variants.back().concerns_problem = false;
      continue;
    }
    variants.push_back(
        schedule_variant(row.name, context, spec, input_size, schedule_of(row.name, *spec, context.caps())));
  }
  add_fft_variants(variants, context, spec, input_size);
  return variants;
}

}  // namespace glconv::conv
