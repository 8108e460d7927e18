% GLCONV.CONVN  Convolution in any number of dimensions, as CONVN.
%
%   C = glconv.convn(A, B) gives the full result.
%   C = glconv.convn(A, B, SHAPE) keeps the 'full' result, the 'same' size as A, or only the 'valid' part.
%
%   Classes are as for glconv.conv2. A kernel that runs along more than three dimensions goes to CONVN itself.
%
%   See also GLCONV.CONV2, GLCONV.IMFILTER.
