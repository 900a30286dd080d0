"""The regression detector, as recording rules. docs/alerts.md describes it.

    watches    what is watched
    history    each replica's past levels
    load       how far the load moves those levels
    baseline   the one level that is expected now, and the noise around it
    episodes   the evidence for a rise, and how long that rise is remembered
    rhythm     the rises that come every day
    cost       the cores that a rise costs
"""
