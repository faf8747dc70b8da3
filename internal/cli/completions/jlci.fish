# Completes jlci's arguments. Where jlci offers nothing, fish offers file names.
function __jlci_ask
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -e words[1]
    set -g __jlci_offers (command jlci complete -- $words "$current" 2>/dev/null)
    set -q __jlci_offers[1]
end
complete -c jlci -n __jlci_ask -f -a '$__jlci_offers'
