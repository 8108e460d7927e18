function A = random_array(lengths, kind)
  % Values that fill an integer class, or of both signs. KIND is a class, 'complex' or 'single complex'.
  switch kind
    case 'logical'
      A = rand(lengths) > 0.5;
    case {'double', 'single'}
      A = cast(randn(lengths), kind);
    case 'complex'
      A = complex(randn(lengths), randn(lengths));
    case 'single complex'
      A = single(random_array(lengths, 'complex'));
    otherwise
      A = cast(randi([max(double(intmin(kind)), -2^40), min(double(intmax(kind)), 2^40)], lengths), kind);
  end
end
