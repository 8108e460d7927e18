% GLCONV.MEDFILT2  Median filter of a matrix, as MEDFILT2.
%
%   B = glconv.medfilt2(A) takes the median of each 3 x 3 neighbourhood.
%   B = glconv.medfilt2(A, [M N], PADDING) takes M rows and N columns. PADDING is 'zeros', which is the default,
%   'symmetric', or 'indexed' for ones around a double matrix and zeros around any other.
%
%   Of an even number of values it is the mean of the middle two, rounded for integers. A neighbourhood with a NaN
%   in it gives NaN.
%
%   See also GLCONV.PIPELINE.
