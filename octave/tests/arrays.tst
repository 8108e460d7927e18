%!function one = any_of(varargin)
%!  one = varargin{randi(nargin)};
%!endfunction

%!function kind = any_class()
%!  kind = any_of('double', 'double', 'single', 'complex', 'single complex', 'logical', 'uint8', 'int8', 'uint16', ...
%!                'int16', 'int32', 'uint32', 'int64');
%!endfunction

%!function check_sums(got, exact, kind, image, kernel)
%!  % The accuracy rule, with the image's largest value for that under the kernel.
%!  assert(class(got), kind);
%!  assert(size(got), size(exact));
%!  share = merge(isa(got, 'single'), 1e-5, 1e-13);
%!  assert(all(abs(double(got(:)) - exact(:)) <= share * sum(abs(double(kernel(:)))) * max(abs(double(image(:))))));
%!endfunction

%!function kind = float_class(varargin)
%!  kind = merge(any(cellfun('isclass', varargin, 'single')), 'single', 'double');
%!endfunction

%!function B = padded_filter(A, H, padding, shape, turn)
%!  % MATLAB's definition. The image package pads too little for 'full'.
%!  sides = size(H);
%!  B = convn(double(padarray(A, sides - 1, padding)), merge(strcmp(turn, 'conv'), H, reshape(H(end:-1:1), sides)), 'valid');
%!  if strcmp(shape, 'same')
%!    B = B(floor(rows(H) / 2) + (1:rows(A)), floor(columns(H) / 2) + (1:columns(A)), :);
%!  end
%!endfunction

%!test
%! pkg load image
%! rand('state', 1);
%! randn('state', 1);

%!test # conv2 and filter2 are Octave's
%! for draw = 1:400
%!   A = random_array(randi(any_of(6, 40, 150), 1, 2), any_class());
%!   K = random_array(randi(any_of(3, 8, 25), 1, 2), any_class());
%!   shape = any_of({}, {'full'}, {'same'}, {'valid'});
%!   check_sums(glconv.conv2(A, K, shape{:}), conv2(double(A), double(K), shape{:}), float_class(A, K), A, K);
%!   check_sums(glconv.filter2(K, A, shape{:}), filter2(double(K), double(A), shape{:}), float_class(A, K), A, K);
%! end

%!test # conv2 takes a pair of vectors
%! for draw = 1:150
%!   A = random_array(randi(70, 1, 2), any_class());
%!   u = random_array([randi(9), 1], any_class());
%!   v = random_array([1, randi(9)], any_class());
%!   shape = any_of('full', 'same', 'valid');
%!   K = double(u) * double(v);
%!   check_sums(glconv.conv2(any_of(u, u.'), v, A, shape), conv2(double(A), K, shape), float_class(A, u, v), A, K);
%! end

%!test # convn is Octave's in up to five dimensions
%! for draw = 1:200
%!   A = random_array(randi(9, 1, randi([2 5])), any_class());
%!   K = random_array(randi(3, 1, randi([2 4])), any_of('double', 'single', 'complex'));
%!   shape = any_of('full', 'same', 'valid');
%!   check_sums(glconv.convn(A, K, shape), convn(double(A), double(K), shape), float_class(A, K), A, K);
%! end

%!test # empty arrays, ranges, diagonal matrices, and weights that are not finite
%! for pair = {{[], 1}, {ones(3), zeros(0, 2)}, {1:7, [1 10]}, {eye(4), eye(2)}, {magic(4), [1 NaN]}, {[Inf 1], magic(4)}}
%!   for shape = {'full', 'same', 'valid'}
%!     assert(glconv.conv2(pair{1}{:}, shape{1}), conv2(pair{1}{:}, shape{1}));
%!   end
%! end

%!test # stars on a zero sky stay exact under a large kernel, and inputs are left alone
%! sky = zeros(300, 280);
%! sky([777 40000]) = [1e12 1e-9];
%! kept = sky + 0;
%! K = rand(31);
%! assert(glconv.conv2(sky, K, 'same'), conv2(sky, K, 'same'), -1e-12);
%! assert(sky, kept);

%!test # results share no memory
%! first = glconv.conv2(ones(100), 1);
%! second = glconv.conv2(ones(100), 2);
%! assert([first(1), second(1), zeros(100)(1)], [1 2 0]);

%!test # imfilter on floats
%! for draw = 1:200
%!   A = random_array([randi([8 50], 1, 2), any_of(1, 3)], any_of('double', 'single', 'complex'));
%!   H = random_array(randi(8, 1, 2), any_of('double', 'double', 'complex'));
%!   options = {any_of(0, 2, 'replicate', 'symmetric', 'circular'), any_of('same', 'full'), any_of('corr', 'conv')};
%!   got = glconv.imfilter(A, H, options{randperm(3)});
%!   check_sums(got, padded_filter(A, H, options{:}), class(A), [A(:); 2], H);
%!   if strcmp(options{2}, 'same') && isreal(A)
%!     check_sums(got, imfilter(double(A), H, options{:}), class(A), [A(:); 2], H);
%!   end
%! end

%!test # imfilter rounds ties away from zero, and saturates
%! for kind = {'uint8', 'int8', 'uint16', 'int16', 'int32', 'uint32'}
%!   A = random_array([70 90 3], kind{1});
%!   for H = {[1 1] / 2, [1 2 1]' * [1 2 1] / 16, [0 -1 0; -1 6 -1; 0 -1 0] / 2, [1 0 -1]}
%!     assert(glconv.imfilter(A, H{1}, 'replicate'), imfilter(A, H{1}, 'replicate'));
%!   end
%! end
%! assert(glconv.imfilter(uint8([10 10]), [1 1 1] / 4, 1000), uint8([69 69]));
%! assert(glconv.imfilter(logical([1 1 0 0 1 0]), [1 1 1] / 3), logical([1 1 0 0 0 0]));
%! assert(glconv.imfilter(zeros(0, 3, 'uint8'), ones(3)), zeros(0, 3, 'uint8'));

%!test # imfilter takes a 3-D filter, and options by their first letters
%! A = randn(9, 8, 7);
%! H = randn(3, 3, 3);
%! assert(glconv.imfilter(A, H, 'Conv', 'rep'), convn(padarray(A, [1 1 1], 'replicate'), H, 'valid'), 1e-12);

%!test # imgaussfilt
%! bell = @(sigma, side) exp(-((1:side) - (side + 1) / 2) .^ 2 / 2 / sigma ^ 2);
%! for draw = 1:60
%!   A = random_array([randi([25 60], 1, 2), any_of(1, 2, 5)], any_of('double', 'single', 'complex'));
%!   sigma = 0.2 + 4 * rand(1, 2);
%!   padding = any_of(0, 3, 'replicate', 'symmetric', 'circular');
%!   H = bell(sigma(1), 2 * ceil(2 * sigma(1)) + 1)' * bell(sigma(2), 2 * ceil(2 * sigma(2)) + 1);
%!   H /= sum(H(:));
%!   check_sums(glconv.imgaussfilt(A, sigma, 'Padding', padding), padded_filter(A, H, padding, 'same', 'conv'), class(A), [A(:); 3], H);
%! end
%! A = random_array([40 30], 'uint8');
%! assert(double(glconv.imgaussfilt(A)), imfilter(double(A), fspecial('gaussian', 3, 0.5), 'replicate'), 0.502);
%! assert(class(glconv.imgaussfilt(A)), 'uint8');
%! assert(glconv.imgaussfilt(double(A), 2, 'filtersize', [5 3], 'FilterDomain', 'spatial'), ...
%!        imfilter(double(A), fspecial('gaussian', [5 3], 2), 'replicate'), 1e-10);

%!test # medfilt2
%! for draw = 1:150
%!   A = random_array(randi([8 50], 1, 2), any_of('double', 'single', 'uint8', 'int8', 'uint16', 'int32', 'uint32', 'logical'));
%!   sides = randi(7, 1, 2);
%!   padding = any_of('zeros', 'symmetric');
%!   assert(glconv.medfilt2(A, sides, padding), cast(medfilt2(double(A), sides, padding), class(A)));
%! end
%! assert(glconv.medfilt2(magic(5)), medfilt2(magic(5)));
%! assert(glconv.medfilt2(magic(5), 'indexed'), medfilt2(magic(5), 1));

%!test # tune
%! report = glconv.tune(rand(64), rand(3, 5), 'Device', 'cpu');
%! assert(strncmp(report.best, 'cpu/', 4));
%! assert(report.variants(1).name, report.best);
%! assert(report.variants(1).ms > 0);
%! assert(! isempty(strfind(evalc('glconv.tune(rand(32, "single"), ones(3), "Device", "gl", "Variants", "0")'), 'fragment/constant')));
%! devices = glconv.devices();
%! assert(devices(end).kind, 'cpu');

%!test # every function has its help
%! for name = {'conv2', 'convn', 'filter2', 'imfilter', 'imgaussfilt', 'medfilt2', 'tune', 'devices', 'Pipeline'}
%!   assert(! isempty(strfind(evalc(['help glconv.' name{1}]), ['GLCONV.' upper(name{1})])), name{1});
%! end

%!error id=glconv:invalidArgument glconv.conv2(1)
%!error <glconv.conv2: the shape is one of 'same', 'full', 'valid', not 'middle'> glconv.conv2(1, 1, 'middle')
%!error <use glconv.convn> glconv.conv2(ones(2, 2, 2), 1)
%!error <have to be vectors> glconv.conv2(ones(2), 1, 1)
%!error <pass it through full> glconv.conv2(speye(3), 1)
%!error <not cell> glconv.convn({1}, 1)
%!error <it has 1 outputs, not 2> [a, b] = glconv.filter2(1, 1)
%!error id=glconv:unsupported glconv.imfilter(int64(1), 1)
%!error <has to be finite> glconv.imfilter(1, NaN)
%!error <not 'co'> glconv.imfilter(1, 1, 'co')
%!error <sigma cannot be -1> glconv.imgaussfilt(1, -1)
%!error <has to be odd> glconv.imgaussfilt(1, 1, 'FilterSize', 4)
%!error <'Padding' lacks its value> glconv.imgaussfilt(1, 1, 'Padding')
%!error <positive whole numbers> glconv.medfilt2(1, [0 3])
