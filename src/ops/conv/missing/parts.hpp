#pragma once

#include "ops/conv/volume/spec.hpp"

/// Convolutions that reweight the known pixels. Each is a quotient of two plain sums, which the usual
/// variants make. A 2-D kernel counts as a volume of one plane here.
namespace glconv::conv::missing {

volume::SpecPtr as_volume(const Spec& spec);

/// The convolution that gives the same result where no pixel is missing.
volume::SpecPtr spreading(const volume::Spec& spec);
/// What a sum takes of one value.
double summand_of(Summand summand, double value);
/// One of the two sums. Its output holds them as they are, in this many channels.
volume::SpecPtr sum_of(Summand summand, const volume::Spec& spec, int lanes);

/// Runs a solver for one of those on the planes that `whole` is to make.
void run_part(tuner::Solver& part, const volume::Solver& whole, const Surface& input, const Surface& output);

/// The input's plane under the anchor, for this plane of the output, or -1 for the border's constant.
int plane_under_anchor(const volume::Solver& solver, int plane, int input_depth);

/// Of several variants for one of those, the one with this name, or else the quickest in that storage.
const tuner::Variant& counterpart(const std::vector<tuner::Variant>& variants, const tuner::Variant& wanted);

}  // namespace glconv::conv::missing
