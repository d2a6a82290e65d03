function __sessmux_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor | string unescape)
    $words[1] complete fish -- $words "$typed" 2>/dev/null
end

complete --command sessmux --no-files --keep-order --arguments '(__sessmux_complete)'
