#include "gateway/ip/datagrams.h"

#include <lwip/etharp.h>
#include <lwip/udp.h>

#include "gateway/manage/monitor/syslog.h"

/* A change that drops or moves the syslog server must not hide itself from that server. */
#define FORMER_SERVER_TIME (60 * FRL_SECOND)

enum {
    EVENTS_PER_CALL = 4
};

typedef struct {
    ip4_addr_t address;
    uint16_t port; /* 0: there is none */
    uint32_t next_event;
    frl_time ask_arp_at;
} syslog_server;

static struct {
    frl_manager *manager;
    struct udp_pcb *socket;
    syslog_server server;
    syslog_server former;
    frl_time former_until;
} udp;

static void send_and_free(struct pbuf *datagram, size_t size, const ip_addr_t *to, u16_t port)
{
    if (size > 0) {
        pbuf_realloc(datagram, (u16_t)size);
        (void)udp_sendto(udp.socket, datagram, to, port);
    }
    pbuf_free(datagram);
}

static void receive(void *unused, struct udp_pcb *socket, struct pbuf *datagram,
                    const ip_addr_t *from, u16_t port)
{
    (void)unused;
    (void)socket;
    struct pbuf *answer = pbuf_alloc(PBUF_TRANSPORT, FRL_DATAGRAM_MAX, PBUF_RAM);
    if (answer) {
        const frl_span request = {datagram->payload, datagram->len};
        send_and_free(answer, frl_sessions_receive(udp.manager, request, answer->payload), from,
                      port);
    }
    pbuf_free(datagram);
}

void frl_datagrams_start(frl_manager *manager)
{
    udp.manager = manager;
    udp.server = udp.former = (syslog_server){0};
    if (!udp.socket) {
        udp.socket = udp_new();
        udp_recv(udp.socket, receive, NULL);
        (void)udp_bind(udp.socket, IP4_ADDR_ANY, FRL_MANAGEMENT_PORT);
    }
}

/* lwIP holds only one datagram while it waits for ARP, so events stay in the log until then. */
static bool is_resolved(struct netif *interface, syslog_server *server)
{
    const bool near =
        ip4_addr_net_eq(&server->address, netif_ip4_addr(interface), netif_ip4_netmask(interface));
    const ip4_addr_t *hop = near ? &server->address : netif_ip4_gw(interface);
    struct eth_addr *address = NULL;
    const ip4_addr_t *found = NULL;
    if (etharp_find_addr(interface, hop, &address, &found) >= 0) {
        return true;
    }
    if (udp.manager->now >= server->ask_arp_at) {
        server->ask_arp_at = udp.manager->now + FRL_SECOND;
        (void)etharp_query(interface, hop, NULL);
    }
    return false;
}

static void send_events(struct netif *interface, syslog_server *server)
{
    const frl_manager *manager = udp.manager;
    for (size_t i = 0; i < EVENTS_PER_CALL && server->port != 0; i++, server->next_event++) {
        const frl_event *event = frl_events_at(&manager->log, &server->next_event);
        struct pbuf *datagram = event && is_resolved(interface, server)
                                    ? pbuf_alloc(PBUF_TRANSPORT, FRL_SYSLOG_MAX, PBUF_RAM)
                                    : NULL;
        if (!datagram) {
            return;
        }
        frl_writer out = frl_write(datagram->payload, FRL_SYSLOG_MAX);
        frl_syslog_write(event, server->next_event, manager->config.name,
                         frl_calendar_at(&manager->calendar, event->uptime), &out);
        send_and_free(datagram, out.used, &server->address, server->port);
    }
}

static bool is_same(const syslog_server *one, const syslog_server *other)
{
    return one->port == other->port && ip4_addr_eq(&one->address, &other->address);
}

static void follow_configuration(const frl_manager *manager)
{
    syslog_server wanted = {.port = manager->services.syslog_port,
                            .next_event = udp.server.next_event};
    memcpy(&wanted.address, manager->services.syslog_address, sizeof wanted.address);
    if (manager->now >= udp.former_until) {
        udp.former.port = 0;
    }
    if (is_same(&wanted, &udp.server)) {
        return;
    }
    if (wanted.port != 0 && is_same(&wanted, &udp.former)) {
        wanted = udp.former;
        udp.former.port = 0;
    }
    if (udp.server.port != 0) {
        udp.former = udp.server;
        udp.former_until = manager->now + FORMER_SERVER_TIME;
    }
    udp.server = wanted;
}

void frl_datagrams_send_syslog(struct netif *interface)
{
    follow_configuration(udp.manager);
    if (udp.manager->ipv4[0] != 0 && netif_is_link_up(interface)) {
        send_events(interface, &udp.former);
        send_events(interface, &udp.server);
    }
}
