#include "gateway/ip/announcements.h"

#include <lwip/prot/etharp.h>
#include <lwip/prot/iana.h>
#include <netif/ethernet.h>

#include "protocol/frames/ethernet.h"

/* A switch may not forward at first, so the question is repeated at intervals that double. */
#define LAST_INTERVAL (32 * FRL_SECOND)
#define ANSWER_INTERVAL (FRL_SECOND / 10)

enum {
    PACKET_SIZE = SIZEOF_ETHARP_HDR + 4,
    SENDER_OFFSET = 14,
    TARGET_OFFSET = 24,
};

static void announce(struct netif *interface, enum etharp_opcode operation, const void *to)
{
    struct pbuf *packet = pbuf_alloc(PBUF_LINK, PACKET_SIZE, PBUF_RAM);
    if (!packet) {
        return;
    }
    frl_writer out = frl_write(packet->payload, PACKET_SIZE);
    frl_put_uint(&out, (uint32_t)LWIP_IANA_HWTYPE_ETHERNET << 16 | ETHTYPE_IP, 4);
    frl_put_uint(&out, (uint32_t)FRL_ADDRESS_SIZE << 24 | 4 << 16 | operation, 4);
    frl_put(&out, interface->hwaddr, FRL_ADDRESS_SIZE);
    frl_put(&out, netif_ip4_addr(interface), 4);
    frl_put(&out, &ethzero, FRL_ADDRESS_SIZE);
    frl_put(&out, netif_ip4_addr(interface), 4);
    frl_put_uint(&out, FRL_ANNOUNCEMENT_MARK, 4);
    (void)ethernet_output(interface, packet, (const struct eth_addr *)interface->hwaddr, to,
                          ETHTYPE_ARP);
    pbuf_free(packet);
}

void frl_announcements_poll(frl_announcements *state, const frl_manager *manager,
                            struct netif *interface, bool reachable)
{
    const frl_gateway_status *heard = &manager->watch.summary;
    if (!reachable || !ip4_addr_eq(&state->address, netif_ip4_addr(interface))) {
        *state = (frl_announcements){.address = *netif_ip4_addr(interface),
                                     .interval = FRL_SECOND,
                                     .answered = heard->newcomers};
    }
    if (reachable && manager->now >= state->repeat_at) {
        announce(interface, ARP_REQUEST, &ethbroadcast);
        state->repeat_at =
            state->interval > LAST_INTERVAL ? FRL_NEVER : manager->now + state->interval;
        state->interval *= 2;
    }
    if (state->answered != heard->newcomers && manager->now >= state->answer_at) {
        const bool only_one = heard->newcomers - state->answered == 1;
        announce(interface, ARP_REPLY, only_one ? heard->newcomer : ethbroadcast.addr);
        state->answered = heard->newcomers;
        state->answer_at = manager->now + ANSWER_INTERVAL;
    }
}

bool frl_is_plain_announcement(frl_span frame)
{
    frl_ethernet header;
    if (!frl_ethernet_parse(&header, frame.data, frame.size) || header.type != ETHTYPE_ARP) {
        return false;
    }
    const uint8_t *packet = header.payload.at;
    return header.payload.left == SIZEOF_ETHARP_HDR &&
           memcmp(&packet[SENDER_OFFSET], &packet[TARGET_OFFSET], 4) == 0;
}
