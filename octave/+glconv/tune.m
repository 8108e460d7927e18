function report = tune(varargin)
  % GLCONV.TUNE  Checks and times the ways to convolve, and remembers the fastest.
  %
  %   glconv.tune(A, K) prints a table of the variants for glconv.conv2(A, K). Later calls of that kind, on arrays
  %   large enough for it to matter, take the winner.
  %   report = glconv.tune(A, K, NAME, VALUE) returns it as a struct. The options are:
  %
  %     'Device'    'auto', 'cpu', 'gpu', 'gl', or an index from glconv.devices
  %     'Effort'    'measure' for the promising variants, or 'exhaustive' for all
  %     'Variants'  names or globs, with commas between them; '0' to '3' are Psychtoolbox's shader types
  %     'Seconds'   no further variant is started after this long
  %     'Border'    'zero', 'replicate', 'symmetric', 'reflect101' or 'wrap'
  %
  %   To tune a pipeline, give it 'Effort', 'measure'.
  %
  %   See also GLCONV.DEVICES, GLCONV.PIPELINE.
  result = glconv.internal('tune', varargin{:});
  if nargout > 0
    report = result;
    return
  end
  fprintf('%s\n', result.device.description);
  for variant = result.variants'
    if strcmp(variant.status, 'passed')
      fprintf('  %-42s %9.3f ms\n', variant.name, variant.ms);
    elseif ~strcmp(variant.status, 'skipped')
      fprintf('  %-42s %s: %s\n', variant.name, variant.status, variant.reason);
    end
  end
end
