#include "server/resources/budget.h"

size_t budget_limit(const struct budget *budget, size_t limit)
{
    return budget->for_control ? 2 * limit : limit;
}

int budget_take_slot(struct budget *budget, enum slot slot, struct error *err)
{
    if (slot == SLOT_NONE)
        return 0;
    atomic_int *slots = budget->slots;
    slots[slot]++;
    int taken = slot == SLOT_CONTROL ? slots[slot] : slots[SLOT_STREAM] + slots[SLOT_WAITING];
    if (taken <= budget->max_clients)
        return 0;
    slots[slot]--;
    return error_set(err, FAULT_BUSY,
                     "%d streams and waiting requests are open, which is the limit: try again "
                     "later, or raise --max-clients",
                     budget->max_clients);
}

void budget_leave_slot(struct budget *budget, enum slot slot)
{
    if (slot != SLOT_NONE)
        budget->slots[slot]--;
}

bool budget_claim(struct budget *budget, struct claim *claim, size_t bytes)
{
    size_t all_bytes = budget->pictures.bytes - claim->bytes + bytes;
    if (bytes > claim->bytes && all_bytes > budget_limit(budget, PICTURES_MAX_MB) << 20)
        return false;
    budget->pictures.bytes += bytes - claim->bytes;
    *claim = (struct claim){&budget->pictures, bytes};
    return true;
}

void claim_release(struct claim *claim)
{
    if (claim->account)
        claim->account->bytes -= claim->bytes;
    *claim = (struct claim){0};
}

enum pressure budget_stream_pressure(const struct budget *budget)
{
    size_t quarters = (budget->streams.bytes >> 20) / (STREAMS_MAX_MB / 4);
    return quarters < 2    ? PRESSURE_NONE
           : quarters == 2 ? PRESSURE_CROWDED
           : quarters == 3 ? PRESSURE_TIGHT
                           : PRESSURE_FULL;
}

int budget_check_streams(const struct budget *budget, enum pressure refused, struct error *err)
{
    if (budget_stream_pressure(budget) < refused)
        return 0;
    return error_set(err, FAULT_BUSY,
                     "slow clients hold most of the %d MB for streams: try again later",
                     STREAMS_MAX_MB);
}

int budget_check_replies(const struct budget *budget, struct error *err)
{
    if (budget->replies.bytes >> 20 < budget_limit(budget, REPLIES_MAX_MB))
        return 0;
    return error_set(err, FAULT_BUSY, "%d MB of pictures wait for slow clients: try again later",
                     REPLIES_MAX_MB);
}
