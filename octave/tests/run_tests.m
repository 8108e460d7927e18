function run_tests(varargin)
  % Runs the test blocks of these files, and ends Octave with a status that says whether all passed.
  cache = tempname();
  setenv('XDG_CACHE_HOME', cache);
  failures = 0;
  for name = varargin
    [passed, count] = test(fullfile(fileparts(mfilename('fullpath')), [name{1} '.tst']), 'quiet', stdout);
    printf('%s: %d of %d passed\n', name{1}, passed, count);
    failures += count - passed + (count == 0);
  end
  confirm_recursive_rmdir(false);
  [~] = rmdir(cache, 's');
  exit(failures > 0);
end
