#include "firmware/app/console.h"

#include "firmware/app/capacity.h"
#include "firmware/app/forwarding.h"
#include "firmware/app/heap.h"
#include "firmware/app/host.h"
#include "firmware/app/serial.h"
#include "firmware/app/tasks.h"
#include "firmware/chip/memory.h"
#include "firmware/drivers/print.h"
#include "firmware/drivers/uart.h"
#include "gateway/manage/monitor/status_tables.h"
#include "gateway/manage/monitor/warnings.h"
#include "gateway/manage/text.h"

#include <stdatomic.h>

enum {
    DRAIN_MS = 5
};

static atomic_bool status_wanted;

static void on_byte(uint8_t byte)
{
    frl_serial_take(byte);
    if (byte == 's') {
        status_wanted = true;
        frl_task_wake_from_interrupt(FRL_TASK_CONSOLE);
    }
}

/* Waits until the line fits with room to spare, which is left to the tasks that cannot wait. */
__attribute__((format(printf, 1, 2))) static void print_status_line(const char *format, ...)
{
    bool printed = false;
    while (!printed) {
        frl_task_alive(FRL_TASK_CONSOLE);
        if (frl_uart_room() < 2 * FRL_LINE_MAX) {
            frl_task_sleep(DRAIN_MS);
            continue;
        }
        va_list arguments;
        va_start(arguments, format);
        printed = frl_print_prefixed("status ", format, arguments);
        va_end(arguments);
    }
}

/* A row's texts and counts, in their order. Where there are several counts, each has its name. */
static void print_row(const char *kind, const frl_row *row, bool name_counts)
{
    const frl_cell *error = frl_row_cell(row, "last_error");
    const frl_cell *in_clear = frl_row_cell(row, "in_clear");
    char words[FRL_LINE_MAX];
    frl_writer out = frl_write_text(words, sizeof words);
    for (const frl_cell *cell = row->cells; cell < &row->cells[row->count]; cell++) {
        if (cell->type == FRL_CELL_COUNT && name_counts) {
            frl_put_format(&out, " %s=%llu", cell->key, (unsigned long long)cell->number);
        } else if (cell->type == FRL_CELL_COUNT) {
            frl_put_format(&out, " %llu", (unsigned long long)cell->number);
        } else if ((cell->type == FRL_CELL_TEXT || cell->type == FRL_CELL_STATE) && cell != error) {
            frl_put_format(&out, " %s", cell->text != NULL ? cell->text : "-");
        }
    }
    print_status_line("%s %s%s", kind, row->name, words);
    if (error != NULL && error->text != NULL) {
        print_status_line("error %s %s", row->name, error->text);
    }
    if (in_clear != NULL && in_clear->number != 0) {
        print_status_line("warning the frames of %s cross UNPROTECTED", row->name);
    }
}

static void print_table(const char *kind, frl_table table)
{
    static frl_row row;
    frl_row_query query = {.table = table, .row = &row};
    for (; frl_forwarding_call_from_console(frl_copy_row, &query) && row.count > 0; query.index++) {
        print_row(kind, &row, table == FRL_TABLE_PEERS);
    }
}

static void ask_summary(frl_gateway *gateway, frl_time now, void *answer)
{
    (void)now;
    frl_gateway_summary(gateway, answer);
}

static void print_warnings(void)
{
    frl_gateway_status status;
    if (!frl_forwarding_call_from_console(ask_summary, &status)) {
        return;
    }
    for (size_t i = 0; i < FRL_WARNING_COUNT; i++) {
        if (frl_warning(&status, i) != NULL) {
            print_status_line("warning %s", frl_warning(&status, i));
        }
    }
    if (status.plant_held != NULL) {
        print_status_line("warning the plant link is held down: %s", status.plant_held);
    }
}

static void print_event(const char *kind, const frl_event *event)
{
    char text[FRL_EVENT_TEXT_MAX];
    frl_event_text(event, text);
    print_status_line("%s %s", kind, text);
}

static void print_findings(void)
{
    frl_finding_query query = {
        .links = {frl_board_host.link(NULL, FRL_PLANT), frl_board_host.link(NULL, FRL_NETWORK)}};
    while (query.place < FRL_FINDING_PLACES &&
           frl_forwarding_call_from_console(frl_copy_finding, &query)) {
        if (query.found) {
            print_event("warning", &query.finding);
        }
    }
}

typedef struct {
    size_t index;
    bool found;
    frl_event event;
} refusal_query;

static void ask_refusal(frl_gateway *gateway, frl_time now, void *argument)
{
    refusal_query *asked = argument;
    frl_recent_drop drop;
    asked->found =
        frl_gateway_recent_drop(gateway, asked->index, now, &drop) && drop.reason != FRL_ACCEPT;
    if (asked->found) {
        frl_describe_refusal(&asked->event, drop.is_rest ? FRL_EVENT_FLOOD : FRL_EVENT_DROPPED,
                             &drop);
    }
}

static void ask_refused(frl_gateway *gateway, frl_time now, void *answer)
{
    (void)now;
    *(uint64_t *)answer = frl_gateway_refused(gateway);
}

static void print_refusals(void)
{
    uint64_t refused = 0;
    if (frl_forwarding_call_from_console(ask_refused, &refused)) {
        print_status_line("refused %llu", (unsigned long long)refused);
    }
    for (refusal_query query = {0};
         query.index < FRL_RECENT_DROPS && frl_forwarding_call_from_console(ask_refusal, &query);
         query.index++) {
        if (query.found) {
            print_event("recent", &query.event);
        }
    }
}

static void print_use(const char *kind, const char *name, size_t used, size_t size)
{
    print_status_line("%s %s %u %u", kind, name, (unsigned)used, (unsigned)size);
}

static void print_memory(void)
{
    for (frl_task task = FRL_TASK_IDLE; task < FRL_TASK_COUNT; task++) {
        frl_stack_use stack;
        if (frl_task_stack(task, &stack)) {
            print_use("stack", stack.name, stack.used, stack.size);
        }
    }
    print_use("stack", "interrupts", frl_interrupt_stack_used(), frl_interrupt_stack_size());
    print_use("memory", "arena", frl_arena_used(), FRL_ARENA_SIZE);
    print_use("memory", "heap", frl_heap_peak(), FRL_HEAP_SIZE);
}

static void console_task(void *unused)
{
    (void)unused;
    for (;;) {
        frl_task_alive(FRL_TASK_CONSOLE);
        if (atomic_exchange(&status_wanted, false)) {
            print_status_line("version %s", frl_board_host.version);
            print_warnings();
            print_findings();
            print_table("count", FRL_TABLE_COUNTS);
            print_table("peer", FRL_TABLE_PEERS);
            print_table("rule", FRL_TABLE_RULES);
            print_table("drop", FRL_TABLE_DROPS);
            print_refusals();
            print_memory();
            print_status_line("end");
        } else {
            frl_task_sleep(FRL_ALIVE_MS);
        }
    }
}

void frl_console_start(void)
{
    frl_uart_listen(on_byte);
    frl_task_start(FRL_TASK_CONSOLE, console_task);
}
