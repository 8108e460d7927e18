% GLCONV.IMFILTER  Filters an image of any number of dimensions, as IMFILTER.
%
%   B = glconv.imfilter(A, H, OPTIONS...) has the class of A. Integers are rounded and saturated.
%   The options may come in any order. The first of each line is the default.
%
%     0, another number, 'replicate', 'symmetric' or 'circular'   what lies beyond the edges
%     'same' or 'full'                                            the size of B
%     'corr' or 'conv'                                            whether H is turned
%
%   H is finite, and runs along three dimensions at most.
%
%   See also GLCONV.IMGAUSSFILT, GLCONV.CONVN.
