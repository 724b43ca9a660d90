#include "gateway/ip/ip.h"

#include <lwip/dhcp.h>
#include <lwip/etharp.h>
#include <lwip/init.h>
#include <lwip/sys.h>
#include <lwip/timeouts.h>
#include <netif/ethernet.h>

#include "gateway/ip/announcements.h"
#include "gateway/ip/datagrams.h"
#include "gateway/ip/inbox.h"
#include "gateway/ip/snmp.h"
#include "gateway/ip/time_server.h"
#include "gateway/manage/text.h"
#include "protocol/frames/ethernet.h"

static struct {
    frl_manager *manager;
    void (*send)(void *context, frl_span frame);
    uint32_t generation;
    uint16_t vlan; /* 0: no tag */
    bool dhcp_runs;
    struct netif interface;
    struct dhcp dhcp;
    frl_announcements announcements;
} ip;

u32_t sys_now(void)
{
    return (u32_t)(ip.manager->now / FRL_MILLISECOND);
}

/* For ports and DHCP's transactions, which need only differ from a neighbour's. */
uint32_t frl_ip_random(void)
{
    const frl_manager *manager = ip.manager;
    frl_reader address = frl_read(&manager->config.address[2], 4);
    uint32_t value = 0;
    return manager->host.random(manager->host.context, (uint8_t *)&value, sizeof value)
               ? value
               : frl_take_uint(&address, 4) + sys_now();
}

int32_t frl_ip_vlan(void)
{
    return ip.vlan != 0 ? ip.vlan : -1;
}

static err_t output(struct netif *interface, struct pbuf *frame)
{
    (void)interface;
    if (frame->len != frame->tot_len) {
        return ERR_BUF;
    }
    const frl_span bytes = {frame->payload, frame->len};
    if (!frl_is_plain_announcement(bytes)) {
        ip.send(ip.manager->host.context, bytes);
    }
    return ERR_OK;
}

static err_t set_up(struct netif *interface)
{
    interface->hwaddr_len = FRL_ADDRESS_SIZE;
    interface->flags = NETIF_FLAG_BROADCAST | NETIF_FLAG_ETHARP | NETIF_FLAG_ETHERNET;
    interface->output = etharp_output;
    interface->linkoutput = output;
    return ERR_OK;
}

void frl_ip_start(frl_manager *manager, void (*send)(void *context, frl_span frame))
{
    const bool first = !ip.manager;
    ip.manager = manager;
    ip.send = send;
    ip.generation = 0;
    ip.announcements = (frl_announcements){0};
    if (first) {
        lwip_init();
        netif_add_noaddr(&ip.interface, NULL, set_up, ethernet_input);
        netif_set_default(&ip.interface);
        netif_set_up(&ip.interface);
        dhcp_set_struct(&ip.interface, &ip.dhcp);
    }
    frl_datagrams_start(manager);
    frl_snmp_start(manager);
    frl_time_server_start(manager);
}

static bool is_host_name(const char *name)
{
    return name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-")] ==
           '\0';
}

/* Applies a configuration. Settings that have not changed are left alone, so a DHCP lease stays. */
static void configure(const frl_manager *manager)
{
    const frl_config *config = &manager->config;
    struct netif *interface = &ip.interface;
    const uint16_t vlan = config->vlan == FRL_VLAN_UNTAGGED ? 0 : config->vlan;
    const bool moved =
        vlan != ip.vlan || memcmp(interface->hwaddr, config->address, FRL_ADDRESS_SIZE) != 0;
    if (ip.dhcp_runs && (moved || !manager->services.dhcp)) {
        dhcp_release_and_stop(interface);
        ip.dhcp_runs = false;
    }
    memcpy(interface->hwaddr, config->address, FRL_ADDRESS_SIZE);
    ip.vlan = vlan;
    interface->mtu = config->mtu;
    interface->hostname = is_host_name(config->name) ? config->name : NULL;
    if (!ip.dhcp_runs) {
        ip4_addr_t address;
        ip4_addr_t router;
        const ip4_addr_t mask = {lwip_htonl(~(UINT32_MAX >> config->ipv4.prefix_length))};
        memcpy(&address, config->ipv4.address, sizeof address);
        memcpy(&router, config->ipv4.router, sizeof router);
        netif_set_addr(interface, &address, &mask, &router);
        ip.dhcp_runs = manager->services.dhcp && dhcp_start(interface) == ERR_OK;
    }
    if (moved) {
        ip.announcements = (frl_announcements){0};
    }
}

static void publish_address(frl_manager *manager)
{
    const uint8_t *address = (const uint8_t *)netif_ip4_addr(&ip.interface);
    frl_inbox_listen(ip.interface.hwaddr, ip.vlan, address, ip.dhcp_runs,
                     manager->services.snmp_community[0] != '\0', manager->services.ntp_address);
    if (memcmp(manager->ipv4, address, sizeof manager->ipv4) != 0) {
        char text[sizeof "255.255.255.255"];
        frl_writer out = frl_write_text(text, sizeof text);
        memcpy(manager->ipv4, address, sizeof manager->ipv4);
        frl_put_ipv4_address(&out, address);
        frl_manager_log(manager, FRL_EVENT_ADDRESS, address[0] != 0 ? text : "none", NULL, 0);
    }
}

void frl_ip_poll(void)
{
    frl_manager *manager = ip.manager;
    if (manager->generation == 0) {
        return;
    }
    if (ip.generation != manager->generation) {
        ip.generation = manager->generation;
        configure(manager);
    }
    if (manager->host.link(manager->host.context, FRL_NETWORK).up) {
        netif_set_link_up(&ip.interface);
    } else {
        netif_set_link_down(&ip.interface);
    }
    sys_check_timeouts();
    publish_address(manager);
    const bool reachable = manager->ipv4[0] != 0 && netif_is_link_up(&ip.interface);
    frl_announcements_poll(&ip.announcements, manager, &ip.interface, reachable);
    frl_time_server_poll(reachable);
    frl_datagrams_send_syslog(&ip.interface);
}

bool frl_ip_receive(void)
{
    const size_t size = frl_inbox_peek();
    if (size == 0) {
        return false;
    }
    /* With room for a tag, so that a ping without one can be answered in its own buffer. */
    struct pbuf *frame = pbuf_alloc((pbuf_layer)FRL_VLAN_SIZE, (u16_t)size, PBUF_RAM);
    frl_inbox_take(frame ? frame->payload : NULL);
    if (frame) {
        ethernet_input(frame, &ip.interface); /* which frees it */
    }
    return true;
}
