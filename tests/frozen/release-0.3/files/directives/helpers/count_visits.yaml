description: Count the visits.
parameters: [{name: page, required: false, default: home, description: Which page., metadata: {unit: name}}]
implementation_status: approved
run: {command: [echo, '{"visits": 1}'], timeout: 5}
metadata: {owner: site}
