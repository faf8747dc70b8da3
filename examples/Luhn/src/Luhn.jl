"Computes and verifies the Luhn check digit, which ends a payment card's number."
module Luhn

export checkdigit, verify

"The digits of `number`, without its spaces."
function digits_of(number::AbstractString)::Vector{Int}
    occursin(r"^ *[0-9][0-9 ]*\z", number) || throw(ArgumentError("$(repr(number)) is not a number"))
    return [character - '0' for character in number if character != ' ']
end

"The sum of the digits, where every second one from the right is doubled first."
function checksum(values::Vector{Int})::Int
    total = 0
    for (place, value) in enumerate(reverse(values))
        total += isodd(place) ? value : sum(divrem(2value, 10))
    end
    return total
end

"""
    checkdigit(number)

The digit to put after `number`.
"""
checkdigit(number::AbstractString)::Int = mod(-checksum(push!(digits_of(number), 0)), 10)

"""
    verify(number)

Whether `number` ends in its check digit.
"""
verify(number::AbstractString)::Bool = checksum(digits_of(number)) % 10 == 0

end
