/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "inputs/platform_names.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/path_set.h"
#include "util/strings_list.h"

/* Each list has a space before each name. One that ends with a star stands for all that start so. */

static const char PLACE_VARIABLES[] =
    /* The host and the process */
    " HOSTNAME COMPUTERNAME PWD OLDPWD SHLVL _ container KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT"
    /* Terminals */
    " TERM TERM_PROGRAM* TERMINAL_EMULATOR COLORTERM COLORFGBG COLUMNS LINES WT_SESSION TMUX* STY SSH_TTY"
    /* systemd */
    " INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID LISTEN_FDS LISTEN_PID LISTEN_FDNAMES"
    /* The JDK's. Its options are compared as such */
    " JDK_CRAC_* JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS";

static const char PLATFORM_VARIABLES[] =
    /* Shells and logins. The locale and the time zone are compared as such */
    " HOME USER USERNAME LOGNAME SHELL PATH MAIL TMPDIR LANG LANGUAGE LC_* TZ EDITOR VISUAL PAGER MANPATH INFOPATH"
    " LESS LESSOPEN LESSCLOSE LESS_* LS_COLORS LSCOLORS PS1 PS2 PROMPT_COMMAND"
    " HISTFILE* HISTSIZE HISTCONTROL HISTIGNORE HISTTIMEFORMAT BASH_* ZSH* SUDO_* SSH_* GPG_* MOTD_SHOWN"
    " DEBUGINFOD_URLS DEBIAN_FRONTEND GLIBC_TUNABLES"
    /* Terminals and desktops */
    " TERM_* TERMCAP TERMINFO* WINDOW WINDOWID WINDOWPATH VTE_* KITTY_* ITERM_* KONSOLE_* ALACRITTY_* WEZTERM_*"
    " GHOSTTY_* ZELLIJ* WT_* WSL* VSCODE_* DISPLAY WAYLAND_DISPLAY XAUTHORITY XMODIFIERS XDG_* DBUS_* GNOME_*"
    " KDE_* GTK_* QT_* DESKTOP_SESSION SESSION_MANAGER GDMSESSION"
    /* systemd */
    " NOTIFY_SOCKET MANAGERPID* MAINPID WATCHDOG_* MEMORY_PRESSURE_* SYSTEMD_* LISTEN_PIDFDID RUNTIME_DIRECTORY"
    " STATE_DIRECTORY CACHE_DIRECTORY LOGS_DIRECTORY CONFIGURATION_DIRECTORY CREDENTIALS_DIRECTORY"
    /* What a developer's profile and base images set for tools */
    " JAVA_HOME JAVA_VERSION JRE_HOME CLASSPATH SDKMAN_* MAVEN_* M2_HOME GRADLE_* NVM_* PYENV_* VIRTUAL_ENV*"
    " CONDA_* CARGO_* RUSTUP_* GOPATH GOROOT HOMEBREW_* ASDF_* MISE_*";

static const char PLATFORM_FILES[] =
    /* The kernel's */
    " /proc /proc/* /sys /sys/* /dev /dev/* /etc/mtab"
    /* The host's name and make */
    " /etc/hostname /etc/machine-id /etc/os-release /usr/lib/os-release /.dockerenv /run/.containerenv";

static const char PLATFORM_MARKS[] =
    /* Libraries look for these to tell whether they are in a cluster */
    " /var/run/secrets/kubernetes.io* /run/secrets/kubernetes.io*";

static const char RENEWED_PROPERTIES[] =
    /* Files, time and tools */
    " java.io.tmpdir user.timezone jdk.crac.* com.sun.management.*"
    /* TLS and proxies */
    " javax.net.ssl.keyStore* javax.net.ssl.trustStore* http.proxy* https.proxy* http.nonProxyHosts socksProxy*";

static bool is_listed(const char* list, const char* name) {
    for (const char* entry = list; *entry++ != '\0'; entry = strchrnul(entry, ' ')) {
        size_t same = 0;
        while (name[same] != '\0' && entry[same] == name[same] && entry[same] != ' ') {
            same++;
        }
        if (entry[same] == '*' || (name[same] == '\0' && (entry[same] == ' ' || entry[same] == '\0'))) {
            return true;
        }
    }
    return false;
}

/* A setting such as MAIL_SERVICE_HOST is told from a service's by the URL that each of those has too. */
void find_services(PathSet* services, char* const* environment) {
    for (; *environment != NULL; environment++) {
        const char* value = strchrnul(*environment, '=');
        if (starts_with(value, "=tcp://") || starts_with(value, "=udp://") || starts_with(value, "=sctp://")) {
            OWNED char* name = allocated(strndup(*environment, (size_t) (value - *environment)));
            if (ends_with(name, "_PORT")) {
                name[strlen(name) - strlen("_PORT")] = '\0';
                path_set_add(services, name, 0);
            }
        }
    }
}

static bool is_of_service(const char* name, const PathSet* services) {
    for (const char* rest = strchr(name, '_'); rest != NULL; rest = strchr(rest + 1, '_')) {
        if (starts_with(rest, "_PORT") || starts_with(rest, "_SERVICE_PORT") || strcmp(rest, "_SERVICE_HOST") == 0) {
            OWNED char* service = allocated(strndup(name, (size_t) (rest - name)));
            if (path_set_find(services, service) >= 0) {
                return true;
            }
        }
    }
    return false;
}

bool is_place_variable(const char* name) {
    return is_listed(PLACE_VARIABLES, name);
}

bool is_platform_variable(const char* name, const PathSet* services) {
    return is_of_service(name, services) || is_listed(PLATFORM_VARIABLES, name) || is_place_variable(name);
}

bool is_platform_path(const char* path, bool is_read) {
    return is_listed(PLATFORM_FILES, path) || (!is_read && is_listed(PLATFORM_MARKS, path));
}

bool is_renewed_property(const char* name) {
    return is_listed(RENEWED_PROPERTIES, name);
}
