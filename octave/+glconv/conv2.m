% GLCONV.CONV2  Two-dimensional convolution, as CONV2.
%
%   C = glconv.conv2(A, B) convolves two matrices.
%   C = glconv.conv2(u, v, A) convolves the columns of A with the vector u, and its rows with v.
%   C = glconv.conv2(..., SHAPE) keeps the 'full' result, which is the default, the 'same' size as A, or only
%   the 'valid' part, which needs no padding.
%
%   The arrays may be of any numeric class, logical or complex. C is single if one of them is, and else double.
%
%   See also GLCONV.CONVN, GLCONV.FILTER2, GLCONV.IMFILTER.
