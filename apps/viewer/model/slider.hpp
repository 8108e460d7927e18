#pragma once

#include "glconv/kernels.hpp"

namespace glconv::viewer {

/// It covers these bounds where they are close, or else up to four times the value.
kernels::Parameter slider_around(double value, double low, double high, kernels::Parameter::Kind kind);

/// Where a value lies on the parameter's slider, from 0 to 1, and the reverse, rounded to few digits.
double slider_place(const kernels::Parameter& parameter, double value);
std::string slider_value(const kernels::Parameter& parameter, double place);

}  // namespace glconv::viewer
