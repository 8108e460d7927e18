#pragma once

#include "glconv/kernel.hpp"

namespace glconv {

/// A point-spread function divided by its sum. Throws InvalidArgument for one that cannot be a PSF.
Kernel normalized_psf(const Kernel& psf);

/// The same with its values below zero, which are a measurement's noise, set to zero.
Kernel without_negatives(const Kernel& normalized);

}  // namespace glconv
