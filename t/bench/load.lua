-- Usage: wrk -t1 -s load.lua URL -- REQUESTS-FILE EXPECTED-TEXT FIRST
--
-- Sends the file's NUL-separated requests in turn, from the FIRST. An answer is
-- wrong unless it is a 200 that holds the text and is no tool error.

local requests, expected, sent = {}, nil, 0
local thread
wrong, sample = 0, ""

function setup(only_thread)
    thread = only_thread
end

function init(args)
    local file = assert(io.open(args[1], "rb"))
    for text in file:read("*a"):gmatch("%Z+") do
        local before, after = text:match('^(.-"id":)100000000(.*)$')
        requests[#requests + 1] = { before or text, after }
    end
    file:close()
    expected, sent = args[2], tonumber(args[3])
end

-- Within a session, requests in flight need ids of their own.
function request()
    sent = sent + 1
    local parts = requests[sent % #requests + 1]
    return parts[2] and parts[1] .. (100000000 + sent) .. parts[2] or parts[1]
end

function response(status, _, body)
    if status ~= 200 or not body:find(expected, 1, true)
        or body:find('"isError":true', 1, true) then
        wrong, sample = wrong + 1, status .. " " .. body:sub(1, 300)
    end
end

function done(summary, latency)
    local errors = summary.errors
    print(string.format("calls=%d p99=%d wrong=%d %s", summary.requests,
        latency:percentile(99),
        thread:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout,
        thread:get("sample")))
end
