// Built once for each function.
#include "src/dispatch.hpp"

#ifdef HAVE_OCTAVE
// It tells Octave to pass complex arrays as they lie.
extern "C" const int __mx_has_interleaved_complex__ = 1;  // NOLINT(bugprone-reserved-identifier)
#endif

void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  glconv::octave::dispatch(GLCONV_FUNCTION, nlhs, plhs, nrhs, prhs);
}
