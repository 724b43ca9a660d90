#include "gateway/engine/setup/reload.h"

#include "protocol/move.h"
#include "protocol/secret.h"

/* For each of the previous gateway's sides, the new one's; or FRL_TO_NOBODY if the peer is gone. */
typedef uint16_t side_map[FRL_PEERS_MAX + 2];

bool frl_gateway_can_reload(const frl_gateway *gateway)
{
    return !gateway->job.peer && !gateway->transfer.tx;
}

void frl_omit_revoked_keys(frl_config_peer *peer, size_t position, const frl_revoked_keys *revoked)
{
    if (frl_key_is_revoked(revoked, 2 * position + 1)) {
        peer->next_public_key = NULL;
    }
    if (frl_key_is_revoked(revoked, 2 * position)) {
        peer->public_key = peer->next_public_key;
        peer->next_public_key = NULL;
    }
}

/* Whether every key of the link was agreed with somebody whom the entry still admits. */
static bool still_trusted(const frl_peer *peer, const frl_config_peer *entry)
{
    const frl_link *link = &peer->link;
    const frl_handshake *handshake = &peer->handshake;
    if (peer->revoked || !frl_config_peer_has_key(entry, link->remote.public_key)) {
        return false;
    }
    return !handshake->other || frl_config_peer_has_key(entry, handshake->other->public_key) ||
           link->current->serial > handshake->other_until;
}

static bool same_suites(const frl_suite_list *a, const frl_suite_list *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        same = a->suite[i] == b->suite[i];
    }
    return same;
}

static void renew(frl_gateway *gateway, frl_peer *peer, const frl_load *load,
                  const frl_config_peer *entry)
{
    static const uint8_t no_psk[FRL_PSK_SIZE];
    const uint8_t *psk = entry->psk ? entry->psk : no_psk;
    frl_link *link = &peer->link;
    frl_handshake *handshake = &peer->handshake;
    const frl_local *local = &gateway->local;
    const size_t key_memory = frl_layout_keys(gateway, entry);
    if (handshake->other && !frl_config_peer_has_key(entry, handshake->other->public_key) &&
        link->spare_use == FRL_SPARE_PREVIOUS && link->spare->serial <= handshake->other_until) {
        frl_link_clear_spare(link);
    }
    if (!frl_secrets_equal(local->private_key, load->private_key, FRL_PRIVATE_KEY_SIZE)) {
        frl_handshake_start_over(handshake);
    } else if (local->max_delay != load->config->max_delay_ms * FRL_MILLISECOND ||
               !same_suites(&link->remote.suites, &entry->suites) ||
               !frl_secrets_equal(link->remote.psk, psk, FRL_PSK_SIZE)) {
        frl_handshake_outdate(handshake);
    }
    memcpy(link->remote.psk, psk, FRL_PSK_SIZE);
    if (link->current->keys.suite &&
        link->remote.monitor != (load->config->monitor || entry->monitor)) {
        link->heartbeat_at = 0; /* the peer must follow at once */
    }
    frl_link_resize_keys(link, key_memory);
    peer->pinned = entry->pinned_count > 0;
}

/* Returns how many peers stay. They keep their order. */
static size_t choose_peers(frl_gateway *gateway, const frl_load *load, side_map sides)
{
    const frl_config *config = load->config;
    for (size_t i = 0; i < gateway->peer_count; i++) {
        sides[i] = FRL_TO_NOBODY;
    }
    sides[gateway->peer_count] = (uint16_t)config->peer_count;           /* the plant side */
    sides[gateway->peer_count + 1] = (uint16_t)(config->peer_count + 1); /* the clear side */
    if (!frl_address_equal(gateway->local.address, config->address)) {
        return 0;
    }
    frl_reader records = frl_records_of(config);
    frl_config_peer entry;
    for (uint16_t position = 0; frl_config_next_peer(&records, &entry); position++) {
        frl_omit_revoked_keys(&entry, position, load->revoked);
        frl_peer *peer = frl_engine_find_peer(gateway, entry.address);
        if (peer && still_trusted(peer, &entry)) {
            renew(gateway, peer, load, &entry);
            peer->position = position;
            sides[peer - gateway->peers] = 0;
        }
    }
    uint16_t count = 0;
    for (size_t i = 0; i < gateway->peer_count; i++) {
        sides[i] = sides[i] == FRL_TO_NOBODY ? FRL_TO_NOBODY : count++;
    }
    return count;
}

/* Gathers the learned stations that stay at the start of their table, and returns how many. */
static size_t gather_stations(frl_gateway *gateway, const side_map sides, size_t most)
{
    frl_station *entries = gateway->stations.entries;
    size_t count = 0;
    for (size_t i = 0; i < gateway->stations.capacity && count < most; i++) {
        const frl_station station = entries[i];
        const frl_peer *peer = frl_engine_peer_of(gateway, &station);
        if (station.key != 0 && !station.pinned && sides[station.side] != FRL_TO_NOBODY &&
            !(peer && peer->pinned)) {
            entries[count] = station;
            entries[count].side = sides[station.side] & FRL_SIDE_MASK;
            if (station.rival < FRL_ANY_PEER) {
                const uint16_t rival = sides[station.rival];
                entries[count].rival = rival == FRL_TO_NOBODY ? FRL_NO_RIVAL : rival;
            }
            count++;
        }
    }
    return count;
}

static void readdress_tx_queue(frl_tx_queue *tx, const side_map sides)
{
    size_t served = 0; /* the peers that have had their copy of the oldest frame, and stay */
    for (size_t i = 0; i < tx->next_peer; i++) {
        served += sides[i] != FRL_TO_NOBODY;
    }
    tx->next_peer = served;
    for (frl_queue queue = tx->queue; queue.count > 0; frl_queue_pop(&queue)) {
        frl_label label;
        (void)frl_queue_peek(&queue, &label);
        const uint16_t to = label.note & FRL_TO_MASK;
        if (to < FRL_PEERS_MAX) {
            frl_queue_set_note(&queue, (uint16_t)(label.note - to + sides[to]));
        }
    }
}

static void readdress_frames(frl_gateway *gateway, const side_map sides)
{
    for (size_t i = 0; i < FRL_TX_END; i++) {
        if (i != FRL_TX_HANDSHAKE) {
            readdress_tx_queue(&gateway->tx_queues[i], sides);
        }
    }
    for (size_t i = 0; i < gateway->reassembly.count; i++) {
        frl_reassembly_buffer *buffer = &gateway->reassembly.buffers[i];
        if (buffer->missing && sides[buffer->group.peer] == FRL_TO_NOBODY) {
            buffer->missing = 0;
            gateway->reassembly.abandoned++;
        } else if (buffer->missing) {
            buffer->group.peer = sides[buffer->group.peer];
        }
    }
    frl_fragment_memory *from_peers = &gateway->policy.fragments[FRL_PATH_PEERS];
    for (size_t i = 0; i < FRL_COUNT(from_peers->datagrams); i++) {
        uint16_t *sender = &from_peers->datagrams[i].sender;
        *sender = *sender < gateway->peer_count ? sides[*sender] : FRL_TO_NOBODY;
    }
}

/* Carries rules' hits and open times over by name. The search starts at the same position, where a
 * rule most often still is. */
static void note_hits(const frl_policy *policy, const frl_config *config, frl_carried *carried,
                      uint8_t positions[FRL_RULES_MAX])
{
    memset(positions, FRL_NO_RULE, FRL_RULES_MAX);
    frl_reader records = frl_records_of(config);
    frl_reader rule;
    for (size_t position = 0; frl_records_find(&records, FRL_RECORD_RULE, &rule); position++) {
        frl_reader value;
        char name[FRL_NAME_MAX + 1];
        const bool named = frl_records_find(&rule, FRL_RECORD_NAME, &value) &&
                           frl_records_take_name(&value, name) == FRL_OK;
        for (size_t i = 0; named && i < policy->count; i++) {
            const frl_rule *old = &policy->rules[(position + i) % policy->count];
            if (strcmp(old->name, name) == 0) {
                positions[old - policy->rules] = (uint8_t)position;
                carried->hits[position] = old->hits;
                carried->closes_at[position] = old->closed ? 0 : old->closes_at;
                carried->actions[position] = (uint8_t)old->action;
                break;
            }
        }
    }
}

/* The evidence stays, and names each rule by its new position. */
static void settle_drops(frl_drop_log *log, const uint8_t positions[FRL_RULES_MAX])
{
    for (frl_drop_entry *entry = log->entries; entry < &log->entries[FRL_RECENT_DROPS]; entry++) {
        entry->settled = true;
        if (entry->cause.rule != FRL_NO_RULE) {
            entry->cause.rule = positions[entry->cause.rule];
        }
    }
}

static void move_peers(frl_gateway *gateway, frl_peer *peers, const side_map sides)
{
    for (size_t i = 0; i < gateway->peer_count; i++) {
        if (sides[i] != FRL_TO_NOBODY) {
            const frl_peer *origin = &gateway->peers[i];
            frl_peer *peer = &peers[sides[i]];
            if (peer != origin) {
                *peer = *origin;
            }
            frl_link_moved(&peer->link, &origin->link, &gateway->local);
            peer->handshake.link = &peer->link;
            peer->heartbeat_listed = false;
        }
    }
    gateway->peers = peers;
}

static void move_keys_and_stations(frl_gateway *gateway, const frl_layout *layout,
                                   frl_carried *carried)
{
    uint8_t *memory = (uint8_t *)gateway;
    uint8_t *stations = &memory[layout->stations];
    const size_t station_bytes = carried->stations * sizeof(frl_station);
    size_t offset = 0;
    for (size_t i = 0; i < carried->peers; i++) {
        frl_link *link = &gateway->peers[i].link;
        frl_link_move_keys(link, &memory[layout->keys + offset], false);
        offset += frl_link_key_size(link);
    }
    carried->key_bytes = offset;
    if (!frl_move_if(false, stations, gateway->stations.entries, station_bytes)) {
        (void)frl_move_if(true, stations, gateway->stations.entries, station_bytes);
    }
    for (size_t i = carried->peers; i-- > 0;) {
        frl_link *link = &gateway->peers[i].link;
        offset -= frl_link_key_size(link);
        frl_link_move_keys(link, &memory[layout->keys + offset], true);
    }
}

void frl_reload_carry_over(frl_gateway *gateway, const frl_load *load, const frl_layout *layout,
                           size_t learned_capacity, frl_carried *carried)
{
    side_map sides = {0};
    carried->peers = choose_peers(gateway, load, sides);
    carried->stations = gather_stations(gateway, sides, learned_capacity);
    readdress_frames(gateway, sides);
    uint8_t rule_positions[FRL_RULES_MAX];
    note_hits(&gateway->policy, load->config, carried, rule_positions);
    settle_drops(&gateway->drop_log, rule_positions);
    move_peers(gateway, (frl_peer *)((uint8_t *)gateway + layout->peers), sides);
    move_keys_and_stations(gateway, layout, carried);
}
