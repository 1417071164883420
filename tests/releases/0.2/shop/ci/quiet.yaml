level: error
