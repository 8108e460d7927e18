% GLCONV.IMGAUSSFILT  Gaussian blur along the first two dimensions, as IMGAUSSFILT.
%
%   B = glconv.imgaussfilt(A, SIGMA, NAME, VALUE) has the class of A. SIGMA is one number, or one for the rows
%   and one for the columns. It is 0.5 if it is left out.
%
%     'FilterSize'    one or two odd numbers; by default 2 * ceil(2 * SIGMA) + 1
%     'Padding'       'replicate', which is the default, 'symmetric', 'circular' or a number
%     'FilterDomain'  is accepted, but glconv chooses the method itself
%
%   See also GLCONV.IMFILTER.
