/* ferruled PLANT NETWORK STORE JOURNAL CORE [--keylog], or ferruled --open (decrypt_helper.h)
 *
 * `ferrule run` starts this, with sockets as standard input (control.h) and as the descriptor
 * STORE, a file as the descriptor JOURNAL (store.h) or -1, and the key log as standard output if
 * there is one. It takes the two interfaces, then forks into the port monitor (port_monitor.h) and
 * the forwarder, which has the keys and the frames but no privilege. That polls on the core CORE,
 * unless this is -1. */
#include "gateway/linux/control/control.h"
#include "gateway/linux/decrypt_helper.h"
#include "gateway/linux/forwarding/thread.h"
#include "gateway/linux/ports/port_monitor.h"
#include "gateway/linux/privileges.h"
#include "protocol/self_test.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    control_files files;
    int core; /* or -1 */
} arguments;

static outcome forward(const port_setup ports[PORTS], int port_monitor, const arguments *given)
{
    static forwarder f;
    static control c;
    f.polls = given->core >= 0;
    const interface found[PORTS] = {ports[0].found, ports[1].found};
    const int indexes[PORTS] = {found[0].index, found[1].index};
    if (!forwarder_open(&f, indexes, port_monitor, STDIN_FILENO)) {
        return log_failure("cannot open packet sockets, which takes CAP_NET_RAW and Linux 4.20: %s",
                           strerror(errno));
    }
    f.real_time = f.polls || thread_hasten();
    if (f.polls) {
        thread_avoid_core(given->core);
    }
    const bool unprivileged = privileges_keep_only_locking();
    /* Only now, so that it stays within the limit that the engine's memory will also meet. */
    f.memory_locked = mlockall(MCL_CURRENT) == 0;
    if (!unprivileged || !jobs_start(&f.jobs, f.wake) ||
        !control_start(&c, &f, found, &given->files)) {
        return log_failure("cannot start the forwarder: %s", strerror(errno));
    }
    if (f.polls && !thread_take_core(given->core)) {
        return log_bad_input("cannot poll on core %d: this process may not use it", given->core);
    }
    if (!privileges_confine()) {
        return log_failure("cannot confine the forwarder: %s", strerror(errno));
    }
    forwarder_run(&f);
    return OUTCOME_OK;
}

/* A terminal or a service manager may signal every process at once. Only the port monitor acts on
 * it, and SIGHUP is for `ferrule run`. Returns a signalfd for the signals that mean "stop", or -1.
 */
static int route_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    if (signal(SIGHUP, SIG_IGN) == SIG_ERR || signal(SIGPIPE, SIG_IGN) == SIG_ERR ||
        signal(SIGTTOU, SIG_IGN) == SIG_ERR || signal(SIGCHLD, SIG_DFL) == SIG_ERR ||
        sigprocmask(SIG_BLOCK, &signals, NULL) != 0) {
        return -1;
    }
    return signalfd(-1, &signals, 0);
}

static outcome take_ports(port_setup ports[PORTS], const char *plant, const char *network)
{
    outcome result = port_setup_inspect(&ports[FRL_PLANT], plant);
    result = result ? result : port_setup_inspect(&ports[FRL_NETWORK], network);
    if (!result && ports[FRL_PLANT].found.index == ports[FRL_NETWORK].found.index) {
        return log_bad_input("%s cannot be both the plant port and the network port", plant);
    }
    /* The configuration, which comes later, says when the plant link may rise. */
    result = result ? result : port_setup_apply(&ports[FRL_PLANT], false);
    return result ? result : port_setup_apply(&ports[FRL_NETWORK], true);
}

static outcome run(port_setup ports[PORTS], int stop_signals, const arguments *given)
{
    int channel[2];
    const pid_t child =
        log_open() && socketpair(AF_UNIX, SOCK_SEQPACKET, 0, channel) == 0 ? fork() : -1;
    if (child < 0) {
        const outcome result = log_failure("cannot start the forwarder: %s", strerror(errno));
        port_monitor_undo(ports);
        return result;
    }
    if (child == 0) {
        close(channel[0]);
        _exit((int)forward(ports, channel[1], given)); /* not exit(): other threads still run */
    }
    close(channel[1]);
    close(given->files.store);
    if (given->files.journal >= 0) {
        close(given->files.journal);
    }
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    return port_monitor_run(ports, child, channel[0], stop_signals);
}

static outcome start(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--open") == 0) {
        return decrypt_helper_run();
    }
    struct stat input;
    const bool key_log = argc == 7 && strcmp(argv[6], "--keylog") == 0;
    if ((argc != 6 && !key_log) || fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
        return log_bad_input("this program is started by `ferrule run`");
    }
    const int stop_signals = route_signals();
    if (stop_signals < 0 || !privileges_hide_memory()) {
        return log_failure("cannot start: %s", strerror(errno));
    }
    const char *failed = frl_self_test();
    if (failed) {
        return log_failure("the self-test of %s failed, so nothing is forwarded", failed);
    }
    port_setup ports[PORTS] = {0};
    const outcome result = take_ports(ports, argv[1], argv[2]);
    if (result) {
        port_monitor_undo(ports);
        return result;
    }
    const arguments given = {.files.store = (int)strtol(argv[3], NULL, 10),
                             .files.journal = (int)strtol(argv[4], NULL, 10),
                             .files.key_log = key_log ? STDOUT_FILENO : -1,
                             .core = (int)strtol(argv[5], NULL, 10)};
    return run(ports, stop_signals, &given);
}

int main(int argc, char **argv)
{
    const outcome result = start(argc, argv);
    log_close();
    /* Not exit(): LeakSanitizer would try to trace a process that forbids it. */
    _exit((int)result);
}
