% GLCONV.FILTER2  Two-dimensional correlation, as FILTER2.
%
%   Y = glconv.filter2(H, X) filters the matrix X with H, which is not turned. Y has the size of X.
%   Y = glconv.filter2(H, X, SHAPE) keeps that 'same' size, the 'full' result, or only the 'valid' part.
%
%   Classes are as for glconv.conv2.
%
%   See also GLCONV.CONV2, GLCONV.IMFILTER.
