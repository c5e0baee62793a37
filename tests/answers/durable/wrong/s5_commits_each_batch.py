"""Crash. Each batch is committed by itself, so a death among many rows leaves some of them."""


def purge(db, now):
    batch = "DELETE FROM records WHERE scope IN (SELECT scope FROM records WHERE expires_at <= ? LIMIT 100)"
    total = 0
    while True:
        count = db.execute(batch, (now,)).rowcount
        total += count
        if count < 100:
            return total
