zone: first
tier: data
