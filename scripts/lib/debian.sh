# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Downloads and unpacks Debian packages as an ordinary user. apt runs on a private state and uses
# the machine's own mirror; it accepts only what Debian's archive keys have signed.

debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg
multiarch=$(uname -m)-linux-gnu

# shellcheck source=/dev/null
os_release() { (. /etc/os-release && echo "${!1:-}") 2>/dev/null; }

is_debian() { have apt-get && [[ -r $debian_keyring && $(os_release ID) == debian ]]; }

# Prints "URI SUITE" for each of the machine's sources whose suite matches the pattern.
machine_sources() {
    # shellcheck disable=SC2016 # apt expands these itself.
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' \
        'Identifier: Packages' 'Component: main' | awk -v suite="^($1)\$" '$2 ~ suite && !seen[$0]++'
}

own_suite_pattern() { echo "$(os_release VERSION_CODENAME)|(old)*stable|testing|unstable|sid"; }

# private_apt apt-get|apt-cache ARGUMENT...
private_apt() { "$1" --config-file "$apt_state/apt.conf" "${@:2}"; }

# apt_open NAME: starts a private state from the "URI SUITE" lines on standard input. Nothing counts
# as installed in it, so a download brings every dependency.
apt_open() {
    lock "apt-$1"
    apt_state=$toolchain/apt/$1
    mkdir -p "$apt_state"/{lists/partial,archives/partial,empty}
    : >"$apt_state/status"
    sed "s|.*|deb [signed-by=$debian_keyring] & main|" >"$apt_state/sources.list"
    [[ -s $apt_state/sources.list ]] || die "the machine's apt sources name no Debian mirror"
    # The machine's settings apply, for its proxies, but not its hooks, which act on the system.
    cat >"$apt_state/apt.conf" <<END
#clear APT::Update;
#clear APT::Default-Release;
Dir::Etc::SourceList "$apt_state/sources.list";
Dir::Etc::SourceParts "$apt_state/empty";
Dir::Etc::Preferences "$apt_state/status";
Dir::Etc::PreferencesParts "$apt_state/empty";
Dir::State "$apt_state";
Dir::State::status "$apt_state/status";
Dir::Cache "$apt_state";
Dir::Cache::Archives "archives";
Acquire::AllowInsecureRepositories "false";
Acquire::Languages "none";
Acquire::Retries "3";
APT::Get::AllowUnauthenticated "false";
APT::Install-Recommends "false";
END
    quietly private_apt apt-get update --error-on=any ||
        die "apt could not read or verify the package lists"
}

# The suites that the machine itself installs from.
apt_open_own_suites() {
    apt_open own < <(machine_sources "($(own_suite_pattern))(-updates|-security)?")
}

# Debian's suites that are newer than any release.
apt_open_newer_suites() {
    local mirror
    read -r mirror _ < <(machine_sources "$(own_suite_pattern)") ||
        die "the machine's apt sources name no Debian mirror"
    apt_open newer < <(printf '%s\n' "$mirror "{forky,sid,experimental})
}

# apt_unpack FOLDER APT_ARGUMENT...: unpacks packages with all that they depend on. Finished
# downloads stay in the private state until apt_close, so an interrupted run resumes.
apt_unpack() {
    local folder=$1 package version
    shift
    quietly private_apt apt-get install --yes --download-only "$@" ||
        die "apt could not download $*; run this again to resume"
    mkdir -p "$folder"
    while read -r package version; do
        dpkg-deb --extract "$apt_state/archives/${package}_${version//:/%3a}"_*.deb "$folder"
    done < <(private_apt apt-get install --simulate "$@" |
        sed -n 's/^Inst \([^ ]*\) (\([^ ]*\) .*/\1 \2/p')
    keep_links_inside "$folder"
}

# apt_unpack_alone FOLDER PACKAGE: unpacks one package without its dependencies.
apt_unpack_alone() {
    (cd "$apt_state/archives" && rm -f "$2"_*.deb && quietly private_apt apt-get download "$2") ||
        die "apt could not download $2; run this again to resume"
    mkdir -p "$1"
    dpkg-deb --extract "$apt_state/archives/$2"_*.deb "$1"
}

apt_close() { private_apt apt-get clean; }

# Packages hold absolute links, which would lead out of the folder to the machine's files.
keep_links_inside() {
    local link
    while IFS= read -r -d '' link; do
        ln -sfnr "$1$(readlink "$link")" "$link"
    done < <(find "$1" -type l -lname '/*' -print0)
}

# link_libraries TREE FOLDER: gathers the tree's shared libraries in one folder.
link_libraries() {
    local place
    mkdir -p "$2"
    for place in "$1"/{,usr/}lib/"$multiarch"; do
        [[ ! -d $place ]] || find "$place/" -maxdepth 1 -name '*.so*' -exec ln -sfr -t "$2" {} +
    done
}
