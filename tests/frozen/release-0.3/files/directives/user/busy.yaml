description: Notice a busy day.
trigger: {type: condition, poll: count_visits, every: 600, when: visits > 100}
helpers: [count_visits]
