#pragma once

#include "tune/problem.hpp"

namespace glconv::tuner {

/// What Memory knows a CPU variant by in all problems of this one's class. Empty if it has none.
std::string class_record(const Problem& problem, const Variant& variant);

/// Validates the variant on the class's specimen.
Verdict validate_on_specimen(const Problem& problem, const Variant& variant);

/// Whether the variant has passed in this problem's class, which is found out now if nobody knows.
bool passes_in_class(const Problem& problem, const Variant& variant);

}  // namespace glconv::tuner
