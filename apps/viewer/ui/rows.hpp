#pragma once

#include "viewer/model/controls.hpp"

// Rows of controls for one value each. They return the value's new text, which is empty for its default.
namespace glconv::viewer {

using Edit = std::optional<std::string>;

/// A slider and a field. `given` is empty where `usual` holds.
Edit number_row(std::string_view label, std::string_view help, kernels::Parameter range,
                const std::string& given, std::string_view usual);
/// A generator with its sliders, a grid of weights, or a file. `present` is what the kernel is now, if known.
Edit kernel_rows(const Control& control, const Kernel* present);
Edit control_rows(const Control& control, const Kernel* present);
Edit uniform_row(const ShaderParameter& uniform, const std::string& given);

/// For a grid that starts from this kernel, if it fits one.
std::string weights_for_grid(const Kernel* kernel);

}  // namespace glconv::viewer
