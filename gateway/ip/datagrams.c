#include "gateway/ip/datagrams.h"

#include <lwip/etharp.h>
#include <lwip/udp.h>

#include "gateway/manage/syslog.h"

enum {
    EVENTS_PER_CALL = 4
};

static struct {
    frl_manager *manager;
    struct udp_pcb *socket;
    uint32_t next_event;
    frl_time ask_arp_at;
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
    udp.next_event = 0;
    if (!udp.socket) {
        udp.socket = udp_new();
        udp_recv(udp.socket, receive, NULL);
        (void)udp_bind(udp.socket, IP4_ADDR_ANY, FRL_MANAGEMENT_PORT);
    }
}

/* lwIP holds only one datagram while it waits for ARP, so events stay in the log until then. */
static bool is_resolved(struct netif *interface, const ip4_addr_t *server)
{
    const bool near =
        ip4_addr_net_eq(server, netif_ip4_addr(interface), netif_ip4_netmask(interface));
    const ip4_addr_t *hop = near ? server : netif_ip4_gw(interface);
    struct eth_addr *address = NULL;
    const ip4_addr_t *found = NULL;
    if (etharp_find_addr(interface, hop, &address, &found) >= 0) {
        return true;
    }
    if (udp.manager->now >= udp.ask_arp_at) {
        udp.ask_arp_at = udp.manager->now + FRL_SECOND;
        (void)etharp_query(interface, hop, NULL);
    }
    return false;
}

void frl_datagrams_send_syslog(struct netif *interface)
{
    const frl_manager *manager = udp.manager;
    const frl_config_services *services = &manager->services;
    ip4_addr_t server;
    memcpy(&server, services->syslog_address, sizeof server);
    if (services->syslog_port == 0 || manager->ipv4[0] == 0 || !netif_is_link_up(interface)) {
        return;
    }
    for (size_t i = 0; i < EVENTS_PER_CALL; i++, udp.next_event++) {
        const frl_event *event = frl_events_at(&manager->log, &udp.next_event);
        struct pbuf *datagram = event && is_resolved(interface, &server)
                                    ? pbuf_alloc(PBUF_TRANSPORT, FRL_SYSLOG_MAX, PBUF_RAM)
                                    : NULL;
        if (!datagram) {
            return;
        }
        frl_writer out = frl_write(datagram->payload, FRL_SYSLOG_MAX);
        frl_syslog_write(event, udp.next_event, manager->config.name, &out);
        send_and_free(datagram, out.used, &server, services->syslog_port);
    }
}
